"""Reading words, sentences, values and structure out of text, for every scorer."""
