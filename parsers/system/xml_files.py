"""Reads XML without expanding entities or following references to other files."""

from typing import TYPE_CHECKING

from arcwise.errors import UsageError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def read_xml(path: str, root_tag: str) -> Element:
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root: Element = ElementTree.fromstring(read_bytes(path))
    except DefusedXmlException:
        raise UsageError(f"{path} declares XML entities, which are refused; write their text in place") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise UsageError(f"{path} is not well-formed XML: {error}") from None
    if root.tag != root_tag:
        raise UsageError(f"{path} starts with <{root.tag}>, but this kind of file starts with <{root_tag}>")
    return root


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def children(path: str, parent: Element, *tags: str) -> list[Element]:
    """Refuses other elements, since a misspelled one would be ignored."""
    for child in parent:
        if child.tag not in tags:
            raise UsageError(f"{path}: <{parent.tag}> holds <{'> or <'.join(tags)}>, not <{child.tag}>")
    return list(parent)
