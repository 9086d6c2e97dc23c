from tests.reliability.children import needs_linux, python


@needs_linux
def test_a_killed_process_loses_no_commit_and_its_work_resumes():
    done = python("-m", "tests.benchmarks.kills", "--kills", 20, "--no-network")
    assert done.returncode == 0, done.stderr
    _, kills, _, lost = done.stdout.splitlines()[-1].split()
    assert (kills, lost) == ("20", "0")
