"""The files beside the follow-on notebooks, with real widgets."""

import ipywidgets
import pytest

from notebooks import rematch_game, solver_board
from solutions.iocane_rematch import fallback_placement, record_all, win_rate
from solutions.mastermind_solver import knuth_guess, split


def stub(*_):
    raise NotImplementedError()


def click(view, *labels):
    buttons = [each for row in view.children for each in getattr(row, "children", [])]
    for label in labels:
        [button] = [
            b for b in buttons if isinstance(b, ipywidgets.Button) and b.description == label
        ]
        assert not button.disabled
        button.click()


def test_the_solver_finds_the_code_that_was_set():
    board = solver_board._Board({"Knuth": knuth_guess}, split)
    click(board.view, *"OBV", "Undo", *"YG")
    for _ in range(5):
        if not board.found:
            click(board.view, "Next guess")
    assert board.hidden == tuple("OBYG")
    assert "88 left" in board.screen.value and "Found with guess number" in board.screen.value


def test_a_player_sees_the_candidates_counted_down():
    board = solver_board._Board({"Knuth": knuth_guess}, split)
    board.mode.value = board.PLAY
    board.hidden = tuple("OBYG")
    click(board.view, *"RBOG")
    assert "3 correct, 2 in position: <b>24 left" in board.screen.value
    click(board.view, *"OBYG")
    assert "Found with guess number 2" in board.screen.value


def test_a_strategy_that_never_wins_is_stopped():
    with pytest.raises(ValueError, match="still not found"):
        solver_board.guesses_needed(lambda candidates, guesses: guesses[0], split)


def test_the_game_is_played_against_the_students_poisoner():
    game = rematch_game._Game(fallback_placement, record_all, 2)
    click(game.view, *["Cup 2"] * 4)
    assert win_rate("2222", 2) == 0.25 and "won 1 of 4" in game.verdict.value
    assert "&#x27;22&#x27;" in game.table.value
    click(game.view, "New game", "Cup 1")
    assert "won 0 of 1" in game.verdict.value


def test_stubs_give_a_message_and_no_traceback(capsys):
    board, game = solver_board._Board({"stub": stub}, stub), rematch_game._Game(stub, stub, 2)
    click(board.view, *"OBYG", "Next guess")
    click(game.view, "Cup 1")
    solver_board.plot_guesses({"stub": stub}, stub)
    rematch_game.plot_tournament(stub, {"stub": stub}, 1, 0)
    texts = [board.screen.value, game.verdict.value, *capsys.readouterr().out.splitlines()]
    assert ["not attempted yet" in text for text in texts] == [True] * 4
