"""What the student's own tests of Index must expose."""

from solutions import OwnTable

from .mistakes_index import RemovesGroup, Silent, StoresTwice, Unordered

MODEL = """
    ('added twice', Script(
        "i = Index('RB'); i.add('RG'); i.add('RG'); i.count(1, 1)"), 1),
    ('added out of order', Script(
        "i = Index('RB'); i.add('RY'); i.add('RG'); i.matching(1, 1)"), ['RG', 'RY']),
    ('one of two removed', Script(
        "i = Index('RB'); i.add('RY'); i.add('RG'); i.remove('RY'); i.count(1, 1)"), 1),
    ('never added', Script("Index('RB').remove('RG')"), Raises(ValueError)),
"""

TABLE = OwnTable(
    "my_tests",
    {
        StoresTwice: "a code that is added twice",
        Unordered: "codes with one reply, added out of order",
        RemovesGroup: "removing one of several codes with one reply",
        Silent: "removing a code that isn't there",
    },
    MODEL,
)
