from scripts.api.listing import PAGE, page
from scripts.api.writing import write

write(PAGE, page())
