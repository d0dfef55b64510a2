"""An HTML page as a tree, with just enough of a selector to find things in it."""

from html.parser import HTMLParser

_VOID = {"meta", "link", "input", "br", "img"}


class Node:
    def __init__(self, tag, attributes=(), parent=None):
        self.tag, self.attributes, self.parent = tag, dict(attributes), parent
        self.children = []

    def __getitem__(self, name):
        return self.attributes[name]

    def descendants(self):
        for child in self.children:
            if isinstance(child, Node):
                yield child
                yield from child.descendants()

    def all(self, selector):
        """Parts such as `tag`, `.class`, `#id` or `tag.class`, with spaces between them."""
        found = [self]
        for part in selector.split():
            found = [it for each in found for it in each.descendants() if it._is(part)]
        return list(dict.fromkeys(found))

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def one(self, selector):
        [found] = self.all(selector)
        return found

    @property
    def text(self):
        return " ".join(self.raw.split())

    @property
    def raw(self):
        parts = self.children if self.tag not in ("script", "style") else ()
        return "".join(each if isinstance(each, str) else each.raw for each in parts)

    def _is(self, part):
        if part.startswith("#"):
            return self.attributes.get("id") == part[1:]
        tag, *classes = part.split(".")
        return tag in ("", self.tag) and set(classes) <= set(
            self.attributes.get("class", "").split()
        )


class _Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.root = self.open = Node("")

    def handle_starttag(self, tag, attrs):
        node = Node(tag, attrs, self.open)
        self.open.children.append(node)
        self.open = self.open if tag in _VOID else node

    def handle_endtag(self, tag):
        assert tag == self.open.tag, f"</{tag}> closes <{self.open.tag}>"
        self.open = self.open.parent

    def handle_data(self, data):
        self.open.children.append(data)


def parsed(html):
    builder = _Builder()
    builder.feed(html)
    assert builder.open is builder.root
    return builder.root


def page_of(response, status=200):
    assert response.status_code == status, parsed(response.text).texts("main")
    return parsed(response.text)


def rows(table):
    cells = (row.children for row in table.all("tbody tr"))
    return [[each.text for each in row if isinstance(each, Node)] for row in cells]
