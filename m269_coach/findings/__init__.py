"""What can truly be said about a failure. The notebook and the grader both find it here.

Each thing to say is a `Finding`, and `in_order` puts first the one that the others follow from.
Start with `finding`, and then `evidence`, which has what they are drawn from.

| module | finds |
|---|---|
| `in_code` | causes at a line of the student's, such as a leftover `raise` |
| `pitfalls` | lines that can't do what they seem to, such as `n == 1` as a statement |
| `syntax_advice` | what a syntax error means, where its message misleads |
| `in_results` | causes that the results show, such as an int for every input |
| `traits` | what the failing cases have in common |
| `hints`, `fingerprints` | whether the code fails as a known mistake does |
| `places` | the words for where to change the code |
| `calls` | which failing call to show, and in what form |
| `chance` | whether that call may give something else next time |
| `steps` | what each line did, in that call |
"""
