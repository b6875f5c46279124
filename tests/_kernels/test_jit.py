import os
import shutil
import subprocess
import sys

from boxlattice._kernels import jit

SOURCES = {
    "__init__.py": "",
    "nested/__init__.py": "",
    "nested/inner.py": "from package.jit import jit_inline\n@jit_inline\ndef get_inner(): return 1\n",
    "middle.py": "from package.jit import jit_inline\nfrom package.nested.inner import get_inner\n"
    "@jit_inline\ndef get_middle(): return get_inner()\n",
    "outer.py": "from package.jit import jit_without_allocation\nfrom package.middle import get_middle\n"
    "@jit_without_allocation\ndef get_outer(): return get_middle()\n",
}


def run_python(code, directory, **environment):
    # Variables such as NUMBA_CACHE_DIR and NUMBA_CACHE_LOCATOR_CLASSES would redirect the cache under test.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_CACHE")}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, cwd=directory, env=inherited | environment, capture_output=True, text=True)


def test_an_edit_to_an_indirect_callee_invalidates_the_cache(tmp_path):
    package = tmp_path / "package"
    (package / "nested").mkdir(parents=True)
    shutil.copy(jit.__file__, package / "jit.py")
    for name, source in SOURCES.items():
        (package / name).write_text(source)
    code = "from package.outer import get_outer as f; print(f(), sum(f.stats.cache_hits.values()))"
    outputs = [run_python(code, tmp_path).stdout.split() for _ in range(2)]
    (package / "nested/inner.py").write_text(SOURCES["nested/inner.py"].replace("1", "2"))
    outputs.append(run_python(code, tmp_path).stdout.split())
    assert outputs == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_disabling_the_jit_gives_an_error_that_names_the_variable(tmp_path):
    result = run_python("from boxlattice import HyperboxClassifier", tmp_path, NUMBA_DISABLE_JIT="1")
    assert "cannot run with NUMBA_DISABLE_JIT" in result.stderr.splitlines()[-1]
