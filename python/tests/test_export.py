import subprocess
import sys

import pytest

import winnable


def test_the_exported_python_answers_as_run_does(example):
    take = example("take")
    program = [sys.executable, "-I", "-S", "-c", take.export("python")]
    done = subprocess.run(program, input="2 3\n5 9\n", capture_output=True, text=True, check=True)
    assert done.stdout == take.run("2 3\n5 9\n")


def test_the_language_is_checked(example):
    assert "int main()" in example("take").export("cpp")
    with pytest.raises(winnable.InputError, match="cannot export"):
        example("take").export("java")
