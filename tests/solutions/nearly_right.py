"""Model-written answers that are wrong only on some inputs that the notebook allows.

Each is a function's name, then pairs of a text in its reference answer and what replaces that.
"""

REPLY = "reply = (colours(self.guess, code), positions(self.guess, code))"
GROUPS = "self.groups: dict[tuple[int, int], set[str]] = {}"
GROUP = "self.groups.get((col, pos), set())"
STORE = "self.groups.setdefault(reply, set()).add(code)"
TAKE = "self.groups[reply].remove(code)"
LISTING = f"return in_order(list({GROUP}))"
BEFORE = "code < result[place - 1]"
ENDINGS = "range(min(longest, len(history)), -1, -1)"
CUP = 'return "1" if ones < twos else "2"'


def keyed_by(key):
    """Return the changes that make an index keep its groups under another key."""
    in_add = f"col, pos = colours(self.guess, code), positions(self.guess, code); reply = {key}"
    in_count = f"self.groups.get({key}, set())"
    return "Index", REPLY, in_add, REPLY, in_add, GROUP, in_count, GROUP, in_count


def with_room_for(pegs):
    """Return the changes that give an index a table of a fixed size."""
    table = f"self.groups = {{(c, p): set() for c in range({pegs + 1}) for p in range(c + 1)}}"
    return "Index", GROUPS, table, STORE, "self.groups[reply].add(code)"


def as_lists(add, remove, listing=LISTING):
    """Return the changes that make an index keep a list for each reply."""
    add = f"group = self.groups.setdefault(reply, [])\n        {add}"
    remove = f"group = self.groups[reply]\n        {remove}"
    return "Index", STORE, add, TAKE, remove, LISTING, listing


APPEND = "if code not in group: group.append(code)"
INSERT = "if code not in group: group.insert(sum(each < code for each in group), code)"

IOCANE = {
    "plays_1000_rounds": ("play_interactive", "while True", "for _ in range(1000)"),
    "plays_365_rounds": ("play_interactive", "while True", "for _ in range(365)"),
    "crashes_in_round_501": ("play_interactive", "while True", "while 1 / (500 - died - drank)"),
    "no_death_from_cup_1": ("play_interactive", "died += 1", "died += cup == '2'"),
    "no_win_from_cup_1": ("play_interactive", "drank += 1", "drank += cup == '2'"),
    "lowers_both_counts": (
        "next_placement",
        CUP,
        "if min(ones, twos): pattern_dict[pattern] = [ones - 1, twos - 1]\n    " + CUP,
    ),
}

IOCANE_REMATCH = {
    "endings_share_a_list": (
        "record_all",
        "    for length",
        "    new = [1, 0] if guess == '1' else [0, 1]\n    for length",
        "record_guess(pattern_dict, history[len(history) - length :], guess)",
        "ending = history[len(history) - length :]\n"
        "        if ending in pattern_dict: record_guess(pattern_dict, ending, guess)\n"
        "        else: pattern_dict[ending] = new",
    ),
    "starts_from_3": ("fallback_placement", "min(longest,", "min(3, longest,"),
    "sorts_the_counts": (
        "fallback_placement",
        CUP,
        "pattern_dict[history[len(history) - length :]].sort()\n            " + CUP,
    ),
    "widest_gap_decides": (
        "fallback_placement",
        ENDINGS,
        f"sorted({ENDINGS}, key=lambda n: "
        "-abs(int.__sub__(*pattern_dict.get(history[len(history) - n :], [0, 0]))))",
    ),
    "remembers_6_guesses": ("win_rate", "history += guess", "history = (history + guess)[-6:]"),
    "counts_equal_games_once": (
        "tournament",
        "[player(dice) for _ in range(games)]",
        "{player(dice) for _ in range(games)}; games = len(played)",
    ),
}

MASTERMIND_INDEX = {
    "by_length": (
        "in_order",
        BEFORE,
        "(len(code), code) < (len(result[place - 1]), result[place - 1])",
    ),
    "by_four_pegs": ("in_order", BEFORE, "code[:4] < result[place - 1][:4]"),
    "by_common_length": (
        "in_order",
        BEFORE,
        "any(a < b for a, b in [p for p in zip(code, result[place - 1]) if p[0] != p[1]][:1])",
    ),
    "moves_40_places": ("in_order", "place > 0", "place > max(0, len(result) - 40)"),
    "repeats_go_last": ("in_order", "place > 0", "place > 0 and code not in result"),
    "room_for_6_pegs": with_room_for(6),
    "room_for_10_pegs": with_room_for(10),
    "one_number_as_key": keyed_by("10 * col + pos"),
    "list_is_never_renewed": (
        "Index",
        GROUPS,
        "self.groups, self.lists = {}, {}",
        LISTING,
        f"return self.lists.setdefault((col, pos), in_order(list({GROUP})))[:]",
    ),
    "list_is_renewed_only_by_add": (
        "Index",
        GROUPS,
        "self.groups, self.lists = {}, {}",
        STORE,
        f"{STORE}; self.lists = {{}}",
        LISTING,
        f"return self.lists.setdefault((col, pos), in_order(list({GROUP})))[:]",
    ),
    "a_repeat_needs_two_removals": (
        "Index",
        GROUPS,
        "self.groups, self.spare = {}, []",
        STORE,
        f"self.spare += [code] * (code in self.groups.get(reply, ())); {STORE}",
        TAKE,
        f"self.spare.remove(code) if code in self.spare else {TAKE}",
    ),
    "last_code_fills_the_gap": as_lists(
        INSERT, "group[group.index(code)] = group[-1]; group.pop()", f"return list({GROUP})"
    ),
    "shares_its_empty_list": (
        "Index",
        GROUPS,
        "self.groups, self.none = {}, []",
        LISTING,
        f"{LISTING} or self.none",
    ),
    "indexes_share_a_guess": ("Index", "self.guess = guess", "type(self).guess = guess"),
    "a_new_index_empties_the_others": ("Index", GROUPS, "type(self).groups = {}"),
    "searches_the_replies": (
        "Index",
        GROUPS,
        "self.groups, self.replies = {}, []",
        STORE,
        f"{STORE}; self.replies.append(reply)",
        f"len({GROUP})",
        "len(self.groups[col, pos]) if (col, pos) in self.replies else 0",
    ),
}

MASTERMIND_SOLVER = {
    "makes_5_guesses": ("play_first", "!= hidden", "!= hidden and len(played) < 5"),
    "last_of_two": (
        "knuth_guess",
        "ranked = []",
        "if len(candidates) < 3: return candidates[-1]\n    ranked = []",
    ),
    "a_list_for_no_candidates": ("split", "return groups", "return groups or []"),
    "last_candidate_after_an_outsider": (
        "knuth_guess",
        "return min(ranked)[-1]",
        "tied = [g for n, _, g in ranked if n == min(ranked)[0]]\n"
        "    inside = [g for g in tied if g in candidates]\n"
        "    return inside[-1] if inside and tied[0] not in inside else tied[0]",
    ),
    "best_starts_at_15": ("knuth_guess", "ranked = []", "ranked = [(15, False, ())]"),
    "best_starts_at_50": ("knuth_guess", "ranked = []", "ranked = [(50, False, guesses[0])]"),
    "rounds_to_2_places": ("entropy_guess", "bits, 9", "bits, 2"),
    "rounds_to_3_places": ("entropy_guess", "bits, 9", "bits, 3"),
    "rounds_to_4_places": ("entropy_guess", "bits, 9", "bits, 4"),
}
