import pytest

from m269_grader.analysis.names import names_in


@pytest.mark.parametrize(
    ("source", "functions", "uses"),
    [
        ("def f(a):\n    b = a\n    return g(b)", "f", "g"),
        ("def f():\n    return [h(x) for x in xs], lambda h: h", "f", "h xs"),
        ("def f():\n    def g(k): return k\n    return g, k", "f", "k"),
        ("@cache\ndef f(a=DEFAULT): pass", "f", "cache DEFAULT"),
        ("class C:\n    def m(self): return g()", "C", "g"),
        ("try:\n    def f(): return g\nfinally: pass", "f", "g"),
        ("f = lambda x: g(x)\nh = f\nn = 3", "f h", "f g"),
        ("%%time\ndef f(): return g", "f", "g"),
        ("x = !ls\npip install numpy\ndef f(): pass", "f", "get_ipython"),
        ("%%bash\ndef f(): pass", "", "get_ipython"),
        pytest.param(f"x = [{'lambda: a, ' * 400}]\ndef f(): g", "f", "g", id="too many scopes"),
        ("def f(:\n    g()", "f", ""),
    ],
)
def test_a_cells_functions_and_the_global_names_that_it_reads(source, functions, uses):
    names = names_in(source)
    assert (names.functions, names.uses) == ({*functions.split()}, {*uses.split()})


def test_python_is_run_as_it_was_typed_and_magics_keep_their_lines():
    typed = 'text = """\npip install numpy\n>>> 1\n%d"""'
    assert names_in(typed).python == typed
    assert names_in("\n\n%matplotlib inline\nx = 1").python.splitlines()[3] == "x = 1"
