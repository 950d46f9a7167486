"""Rewrites a function as another student might have, without changing what it does."""

import ast


class Restyle(ast.NodeTransformer):
    """Renames locals, turns `if` round, mirrors comparisons and unrolls `for` into `while`."""

    MIRRORED = {
        ast.Lt: ast.Gt,
        ast.Gt: ast.Lt,
        ast.GtE: ast.LtE,
        ast.Eq: ast.Eq,
        ast.NotEq: ast.NotEq,
    }

    def __init__(self, tree):
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        inside = [node for function in functions for node in ast.walk(function)]
        self.names = {node.arg for node in inside if isinstance(node, ast.arg)}
        self.names |= {
            n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }

    def visit_Name(self, node):
        return ast.Name(f"my_{node.id}", node.ctx) if node.id in self.names else node

    def visit_FunctionDef(self, node):
        if not (node.args.args and node.args.args[0].arg == "self"):
            node.name = self.visit_Name(ast.Name(node.name, ast.Load())).id
        return self.generic_visit(node)

    def visit_arg(self, node):
        return ast.arg(f"my_{node.arg}")

    def visit_If(self, node):
        self.generic_visit(node)
        return ast.If(ast.UnaryOp(ast.Not(), node.test), node.orelse or [ast.Pass()], node.body)

    def visit_IfExp(self, node):
        self.generic_visit(node)
        return ast.IfExp(ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body)

    def visit_Compare(self, node):
        self.generic_visit(node)
        if len(node.ops) > 1 or type(node.ops[0]) not in self.MIRRORED:
            return node
        return ast.Compare(node.comparators[0], [self.MIRRORED[type(node.ops[0])]()], [node.left])

    def visit_For(self, node):
        self.generic_visit(node)
        rest = f"rest{node.lineno}"
        start, loop = ast.parse(
            f"{rest} = iter({ast.unparse(node.iter)})\n"
            f"while (item := next({rest}, ...)) is not ...:\n    {ast.unparse(node.target)} = item"
        ).body
        loop.body += node.body
        return [start, loop]


def restyled(source):
    tree = ast.parse(source)
    return ast.unparse(ast.fix_missing_locations(Restyle(tree).visit(tree)))


# Written afresh, and not derived from the known mistakes' own code.
BY_HAND = {
    "iocane": {
        "the two counts are swapped": """
            def record_guess(d, p, g):
                if p not in d:
                    d[p] = [0, 0]
                if g == '1':
                    d[p][1] = d[p][1] + 1
                else:
                    d[p][0] = d[p][0] + 1
            """,
        "ties go to cup 1": """
            def next_placement(d, p):
                try:
                    return str(d[p].index(min(d[p])) + 1)
                except KeyError:
                    return '2'
            """,
        "the guess is recorded before the cup is chosen": """
            def play_batch(gs, n=4):
                gs, d, w = ''.join(gs), {}, 0
                for i in range(len(gs)):
                    if i >= n:
                        record_guess(d, gs[i - n:i], gs[i])
                    if gs[i] == next_placement(d, gs[max(i - n, 0):i]):
                        w += 1
                return (w, len(gs) - w)
            """,
        "a generator of guesses causes an error": """
            def play_batch(gs, n=4):
                d, w = {}, 0
                for i in range(len(gs)):
                    p = ''.join(gs[i - n:i]) if i >= n else 'none'
                    w += gs[i] == next_placement(d, p)
                    if i >= n:
                        record_guess(d, p, gs[i])
                return w, len(gs) - w
            """,
        "an empty line counts as a guess": """
            def play_interactive(n=4):
                d, h, died, drank = {}, '', 0, 0
                g = input('Guess: ')
                while g in '12':
                    if g == next_placement(d, h[-n:]):
                        drank += 1
                        print('Good!')
                    else:
                        died += 1
                        print('Wrong!')
                    print('You died', died, 'and I', drank)
                    if len(h) >= n:
                        record_guess(d, h[-n:], g)
                    h += g
                    g = input('Guess: ')
            """,
        "quitting with a letter causes an error": """
            def play_interactive(n=4):
                d, h, score = {}, '', [0, 0]
                while 1:
                    g = int(input())
                    if g < 1 or g > 2:
                        break
                    hit = g == int(next_placement(d, h[-n:]))
                    score[hit] += 1
                    print(['wrong', 'good'][hit], '\\ndied %d, drank %d' % tuple(score))
                    if len(h) >= n:
                        record_guess(d, h[-n:], str(g))
                    h += str(g)
            """,
    },
    "mastermind": {
        "the result isn't sorted": """
            def filter_candidates(g, c, p, cs):
                out = []
                for x in cs:
                    if colours(g, x) == c:
                        if positions(g, x) == p:
                            out += [x]
                sorted(out)
                return out
            """,
        "all 360 codes are searched": """
            def filter_candidates(g, c, p, codes):
                return [x for x in candidates if [colours(g, x), positions(g, x)] == [c, p]]
            """,
        "nothing is returned": """
            def filter_candidates(g, c, p, cs):
                out = list(filter(lambda x: colours(g, x) == c and positions(g, x) == p, cs))
                return out.sort()
            """,
    },
}
