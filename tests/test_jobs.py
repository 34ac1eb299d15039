import threading

from core import RackmatchError, jobs


def test_a_running_job_is_shared_and_can_be_cancelled():
    reported, go_on = threading.Event(), threading.Event()

    def work(progress):
        progress("Counting", 1, 4)
        reported.set()
        go_on.wait()
        progress("Counting", 2, 4)
        return "finished"

    job = jobs.start("count", "Counting", work)
    reported.wait()
    assert jobs.start("count", "Counting", work) is job
    assert (job.fraction, jobs.running()["count"]) == (0.25, job)
    job.cancel()
    go_on.set()
    job.wait()
    assert job.result is None
    assert job.error.startswith("Cancelled")


def test_only_errors_meant_for_the_user_are_shown():
    def failing(error):
        def work(progress):
            raise error

        job = jobs.Job("Work", work)
        job.wait()
        return job.error

    assert failing(RackmatchError("No photo.")) == "No photo."
    assert "secret" not in failing(KeyError("secret"))
