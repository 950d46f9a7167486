"""Every small edit of a definition that the search may try.

- A `Definition` is the student's function or class: its text, its syntax tree, and what was seen
  while it failed, such as the lines that ran and the types that its variables held.
- An `Edit` is the definition's whole text after one change. It need not even compile.
- Its *tier* is LIKELY, POSSIBLE or UNLIKELY, by how often students make the slip that it undoes.
  The search tries the likelier tiers first, and a tier's edits in the order that they are yielded.
- A *variant* is a tier and new text for one node. Putting it in the node's place makes an edit.
- A `Slot` is a place between statements, where another could go.

`proposing` calls the `edits` function of six modules:

    expressions  changes one expression, with `operators`, `names`, `constants`, `calls`, `wrapping`
    statements   changes one statement, or leaves it to `moving` and `adding`
    raising      makes a function raise an error that its cases expect
    members      fixes what only a class has: `self`, attributes and the names of methods
    libraries    changes a method, an option or a link in a chain of calls, as NumPy and pandas have
    borrowing    takes a piece of the model answer, which `translating` puts in the student's names

To teach the search a new slip, yield one more variant from the function for that kind of node.
"""
