"""Right answers, as first-year students write them. Each is the arguments of `work`."""

GAME = """
def play_interactive(pattern_length=4):
    d, p, lost, won = {{}}, '', 0, 0
    while True:
        g = {ask}
        if g != '1' and g != '2':
            {leave}
        good = g == next_placement(d, p)
        won, lost = won + good, lost + (not good)
        {say}
        if len(p) >= pattern_length:
            record_guess(d, p, g)
        p = (p + g)[-pattern_length:]
"""


def game(
    ask="input('? ')", leave="return", say="print('Good' if good else 'Wrong', 'died', lost, won)"
):
    return GAME.format(ask=ask, leave=leave, say=say)


def filtering(body):
    return "def filter_candidates(guess, col, pos, candidates):\n    " + body.replace(
        "\n", "\n    "
    )


MATCHES = "(c for c in candidates if colours(guess, c) == col and positions(guess, c) == pos)"

RECURSIVE = (
    game()
    .replace("    while True:", "    def play(p, lost, won):")
    .replace("p = (p + g)[-pattern_length:]", "play((p + g)[-pattern_length:], lost, won)")
    + "    play(p, lost, won)"
)

IOCANE = {
    "calls_the_game": {"play_interactive": game() + "\nplay_interactive()"},
    "calls_the_game_in_a_cell": {"after": ["play_interactive(3)"]},
    "main_guard": {
        "play_interactive": game() + "\nif __name__ == '__main__':\n    play_interactive()"
    },
    "a_call_for_each_round": {"play_interactive": RECURSIVE},
    "a_call_for_each_round_and_a_catch": {
        "play_interactive": RECURSIVE.replace(
            "g = input('? ')", "try: g = input('? ')\n        except Exception: return"
        )
    },
    "print_then_input": {"play_interactive": game(ask="print('Cup 1 or 2?') or input()")},
    "strips_input": {"play_interactive": game(ask="input('Cup: ').strip().lower()")},
    "says_goodbye": {"play_interactive": game(leave="print('Goodbye! You died', lost); break")},
    "returns_the_score": {"play_interactive": game(leave="return won, lost")},
    "reworded": {
        "play_interactive": game(
            say="print('GOOD one' if good else 'That is wrong.'); "
            "print(f'Round {won + lost}: you DIED {lost}x, me {won}x')"
        )
    },
    "coloured": {
        "play_interactive": game(
            say=r"print('\033[92mGood' if good else '\033[91mWrong', f'\033[0mdied {lost}, {won}')"
        )
    },
    "pauses_and_clears": {
        "before": ["import time\nfrom IPython.display import clear_output"],
        "play_interactive": game(
            say="time.sleep(1); clear_output(); print('Good' if good else 'Wrong', 'died', lost, won)"
        ),
    },
    "writes_to_stdout": {
        "before": ["import sys"],
        "play_interactive": game(
            say="sys.stdout.write(f\"{'Good' if good else 'Wrong'}\\ndied {lost} {won}\\n\")"
        ),
    },
    "debug_prints_and_warnings": {
        "next_placement": """
            import sys, warnings
            def next_placement(pattern_dict, pattern):
                print('debug', pattern)
                warnings.warn('still unsure')
                print('hm', file=sys.stderr)
                a, b = pattern_dict.get(pattern, (0, 0))
                return '21'[a < b]
            """
    },
    "renamed_parameters_and_helpers": {
        "before": ["def slot(g):\n    return {'1': 0, '2': 1}[g]"],
        "record_guess": """
            def record_guess(d, p, g):
                d[p] = d.get(p, [0, 0])
                d[p][slot(g)] += 1
            """,
    },
    "own_keys_and_returned_dictionary": {
        "record_guess": """
            def record_guess(pattern_dict, pattern, guess):
                pattern_dict.setdefault(pattern, [0, 0])[int(guess) - 1] += 1
                return pattern_dict
            """,
        "play_batch": """
            def play_batch(guesses, pattern_length=4):
                d, seen, wins = {}, [], 0
                for g in guesses:
                    key = str(seen[-pattern_length:])
                    wins += g == next_placement(d, key)
                    if len(seen) >= pattern_length:
                        d = record_guess(d, key, int(g))
                    seen.append(g)
                return wins, len(seen) - wins
            """,
    },
    "adds_an_empty_entry": {
        "next_placement": """
            def next_placement(pattern_dict, pattern):
                n1, n2 = pattern_dict.setdefault(pattern, [0, 0])
                return '2' if n1 >= n2 else '1'
            """
    },
    "a_lambda": {
        "next_placement": "next_placement = lambda d, p: '1' if p in d and d[p][0] < d[p][1] else '2'"
    },
    "named_tuple_and_globals": {
        "play_batch": """
            from collections import deque, namedtuple
            Score = namedtuple('Score', 'wins losses')
            def play_batch(guesses, pattern_length=4):
                global wins, losses, memory
                wins, losses, memory = 0, 0, {}
                last = deque(maxlen=pattern_length)
                for g in guesses:
                    if next_placement(memory, ''.join(last)) == g:
                        wins += 1
                    else:
                        losses += 1
                    if len(last) == pattern_length:
                        record_guess(memory, ''.join(last), g)
                    last.append(g)
                return Score(wins, losses)
            """
    },
    "a_class": {
        "play_batch": """
            class Game:
                def __init__(self, n):
                    self.n, self.d, self.p = n, {}, ''
                def wins(self, g):
                    cup = next_placement(self.d, self.p)
                    if len(self.p) == self.n:
                        record_guess(self.d, self.p, g)
                    self.p = (self.p + g)[-self.n:]
                    return g == cup
            def play_batch(guesses, pattern_length: int = 4) -> 'tuple':
                results = [*map(Game(pattern_length).wins, guesses)]
                return sum(results), results.count(False)
            """
    },
    "shadows_names": {
        "before": ["time = 3; random = 4; test = 5; iter = re = sys = None"],
        "play_interactive": game() + "\nlist = [1]; str = 'mine'",
        "play_batch": """
            def play_batch(guesses, n=4):
                d, p, won = {}, '', []
                for g in guesses:
                    won.append(g == next_placement(d, p))
                    record_guess(d, p, g)
                    p = (p + g)[-n:]
                return won.count(True), won.count(False)
            """,
    },
    "keeps_a_result_under_a_functions_name": {
        "play_interactive": game() + "\nnext_placement = next_placement({}, '1')"
    },
    "own_asserts_and_tests": {
        "after": ["assert 1 == 2", "test(play_batch, [('mine', '1', (9, 9))])"]
    },
    "a_syntax_error_in_scratch": {"before": ["def oops(:"], "after": ["this is a note to myself"]},
    "fakes_input_to_try_the_game": {"after": ["input = lambda prompt='': 'q'\nplay_interactive()"]},
}

MASTERMIND = {
    "sorts_the_callers_list": {
        "filter_candidates": filtering(f"candidates.sort()\nreturn list{MATCHES}")
    },
    "through_a_set": {"filter_candidates": filtering(f"return sorted(set{MATCHES})")},
    "prints_too": {"filter_candidates": filtering(f"r = sorted{MATCHES}\nprint(r)\nreturn r")},
    "removes_from_a_copy": {
        "filter_candidates": filtering(
            f"kept, rest = set{MATCHES}, candidates.copy()\n"
            "for c in candidates:\n    if c not in kept:\n        rest.remove(c)\nreturn sorted(rest)"
        )
    },
    "own_insertion_sort": {
        "filter_candidates": filtering(
            f"out = []\nfor c in {MATCHES}:\n    out.insert(sum(x < c for x in out), c)\nreturn out"
        )
    },
    "recursive": {
        "filter_candidates": filtering(
            "if not candidates:\n    return []\nc, *rest = candidates\n"
            "fits = (colours(c, guess), positions(c, guess)) == (col, pos)\n"
            "return sorted([c] * fits + filter_candidates(guess, col, pos, rest))"
        )
    },
    "asserts_the_preconditions": {
        "filter_candidates": filtering(
            "assert 0 <= col <= 4 and 0 <= pos <= 4 and len(set(guess)) == 4\n"
            f"assert len(set(candidates)) == len(candidates)\nreturn sorted{MATCHES}"
        )
    },
    "reuses_the_global": {
        "after": ["candidates = filter_candidates(tuple('RBOG'), 3, 2, candidates)"]
    },
    "empties_the_global_first": {
        "filter_candidates": "candidates = []\n" + filtering(f"return sorted{MATCHES}")
    },
}

MASTERMIND_SOLVER = {
    "counts_each_group_anew": {
        "knuth_guess": """
def knuth_guess(candidates, guesses):
    def largest(guess):
        replies = [reply(guess, code) for code in candidates]
        return max(len([x for x in candidates if reply(guess, x) == r]) for r in replies)
    return min((largest(guess), guess not in candidates, guess) for guess in guesses)[2]
"""
    },
}
