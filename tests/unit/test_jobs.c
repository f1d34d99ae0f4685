#include "kindred/base/clock.h"
#include "kindred/jobs/jobs.h"
#include "store/connection.h"
#include "support/store_fixture.h"

#include <unistd.h>

enum { MB = 1 << 20, MOST_JOBS = 16 };

static atomic_bool released[MOST_JOBS];
static atomic_int starts[MOST_JOBS];

/* Runs until the test releases it, and then does what its spec says. */
static Status run_held(Job *job) {
    Run run = run_stage(&job->run, "holding", 0.25, 1);
    starts[job->record.id]++;
    while (!released[job->record.id]) {
        TRY(run_check(&run));
        usleep(200);
    }
    if (strcmp(job->record.spec, "fail") == 0)
        return FAIL_FIELD(STATUS_INVALID, "asked_to", "spec", "It was asked to fail.");
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(job->host, &write));
    TRY(corpora_ensure(write, "made", &(int64_t){0}));
    return job_succeed(job, &write, "42");
}

static const JobKind held = {"held", "thing", run_held};
static const JobKind *const kinds[] = {&held, NULL};

static void ignore_end(__attribute__((unused)) void *host, __attribute__((unused)) int64_t id) {}

static JobQueue *open_queue(Fixture *fixture, size_t workers, double time_limit) {
    JobQueue *queue;
    for (size_t i = 0; i < MOST_JOBS; i++) {
        released[i] = false;
        starts[i] = 0;
    }
    JobQueueSetup setup = {fixture->database, NULL,      kinds, workers, 3, 1000 * MB, time_limit,
                           fixture->database, ignore_end};
    assert_ok(jobs_open(&setup, &queue));
    return queue;
}

static Status try_submit(JobQueue *queue, const char *spec, size_t megabytes, int64_t *id) {
    return jobs_submit(queue, &(JobRequest){&held, 1, "c", spec, megabytes * MB}, id);
}

static int64_t submit(JobQueue *queue, const char *spec, size_t megabytes) {
    int64_t id;
    assert_ok(try_submit(queue, spec, megabytes, &id));
    return id;
}

/* The view's strings from the record do not outlive the call. */
static JobView await(JobQueue *queue, int64_t id, JobState wanted) {
    for (double deadline = clock_seconds() + 60;; usleep(200)) {
        SCOPED(arena_free) Arena arena = {0};
        JobView view;
        bool started = starts[id] > 0;
        assert_ok(jobs_get(queue, id, &arena, &view));
        if (view.record.state == wanted && (wanted != JOB_RUNNING || started))
            return view;
        assert_true(clock_seconds() < deadline);
    }
}

TEST(a_job_shows_its_progress_and_commits_with_its_result) {
    FIXTURE(fixture);
    JobQueue *queue = open_queue(&fixture, 2, 0);
    int64_t good = submit(queue, "", 1), bad = submit(queue, "fail", 1);
    JobView view = await(queue, good, JOB_RUNNING);
    assert_string_equal(view.stage, "holding");
    assert_near(view.progress, 0.25, 0);
    assert_fails(jobs_delete(queue, good), "job_not_ended");
    released[good] = released[bad] = true;
    assert_near(await(queue, good, JOB_SUCCEEDED).progress, 1, 0);
    view = await(queue, bad, JOB_FAILED);
    assert_string_equal(view.record.error.code, "asked_to");
    assert_string_equal(view.record.error.field, "spec");
    assert_int_equal(fixture_sql(&fixture, "SELECT result FROM jobs, corpora WHERE state = 2"), 42);
    assert_ok(jobs_delete(queue, good));
    assert_fails(jobs_delete(queue, good), "job_not_found");
    jobs_close(queue);
}

TEST(cancelling_and_limits) {
    FIXTURE(fixture);
    JobQueue *queue = open_queue(&fixture, 1, 0);
    int64_t running = submit(queue, "", 1), id;
    await(queue, running, JOB_RUNNING);
    for (int i = 0; i < 3; i++)
        id = submit(queue, "", 1);
    assert_fails(try_submit(queue, "", 1, &(int64_t){0}), "queue_full");
    jobs_cancel(queue, id);
    await(queue, id, JOB_CANCELLED);
    assert_fails(try_submit(queue, "", 1001, &(int64_t){0}), "memory_limit");
    jobs_cancel_corpus(queue, 1);
    for (int64_t each = running; each < id; each++)
        await(queue, each, JOB_CANCELLED);
    assert_int_equal(starts[id], 0);
    jobs_close(queue);

    queue = open_queue(&fixture, 1, 1e-3);
    JobView late = await(queue, submit(queue, "", 1), JOB_FAILED);
    assert_string_equal(late.record.error.code, "time_limit");
    jobs_close(queue);
}

TEST(large_jobs_wait_their_turn_for_memory_and_small_ones_pass) {
    FIXTURE(fixture);
    JobQueue *queue = open_queue(&fixture, 3, 0);
    int64_t first = submit(queue, "", 600), second = submit(queue, "", 600), third = submit(queue, "", 100);
    await(queue, first, JOB_RUNNING);
    int64_t fourth = submit(queue, "", 100);
    jobs_cancel(queue, third);
    int64_t small = submit(queue, "", 1);
    released[small] = true;
    await(queue, small, JOB_SUCCEEDED);
    assert_int_equal(starts[second] + starts[fourth], 0);
    released[first] = true;
    await(queue, second, JOB_RUNNING);
    await(queue, fourth, JOB_RUNNING);
    /* There is memory for this one, but the last worker is kept for small jobs. */
    int64_t fifth = submit(queue, "", 100);
    await(queue, submit(queue, "", 1), JOB_RUNNING);
    assert_int_equal(starts[fifth], 0);
    jobs_close(queue);
}

TEST(a_job_that_keeps_killing_the_daemon_fails_and_its_neighbour_does_not) {
    FIXTURE(fixture);
    JobQueue *queue = open_queue(&fixture, 2, 0);
    int64_t culprit = submit(queue, "", 1), neighbour = submit(queue, "", 1);
    for (int deaths = 0; deaths < 8; deaths++) {
        await(queue, culprit, JOB_RUNNING);
        await(queue, neighbour, deaths < 2 ? JOB_RUNNING : JOB_QUEUED);
        jobs_close(queue);
        /* What a death would have left. */
        fixture_sql(&fixture,
                    deaths < 2 ? "UPDATE jobs SET state = 1" : "UPDATE jobs SET state = 1 WHERE id = 1");
        queue = open_queue(&fixture, 2, 0);
    }
    JobView view = await(queue, culprit, JOB_FAILED);
    assert_string_equal(view.record.error.code, "job_keeps_crashing");
    released[neighbour] = true;
    assert_int_equal(await(queue, neighbour, JOB_SUCCEEDED).record.interruptions, 2);
    jobs_close(queue);
}

TEST(clean_stops_count_against_no_job) {
    FIXTURE(fixture);
    JobQueue *queue = open_queue(&fixture, 1, 0);
    int64_t id = submit(queue, "", 1);
    for (int stops = 0; stops < 10; stops++) {
        await(queue, id, JOB_RUNNING);
        jobs_close(queue);
        queue = open_queue(&fixture, 1, 0);
    }
    released[id] = true;
    assert_int_equal(await(queue, id, JOB_SUCCEEDED).record.interruptions, 0);
    jobs_close(queue);
}

static int refuse_commit(void *refusing) {
    return *(atomic_bool *)refusing;
}

TEST(a_failure_that_cannot_be_written_shows_and_is_written_later) {
    FIXTURE(fixture);
    static atomic_bool refusing;
    sqlite3_commit_hook(fixture.database->writer->handle, refuse_commit, &refusing);
    JobQueue *queue = open_queue(&fixture, 1, 0);
    int64_t id = submit(queue, "", 1);
    await(queue, id, JOB_RUNNING);
    refusing = true;
    released[id] = true;
    await(queue, id, JOB_FAILED);
    refusing = false;
    jobs_save_outcomes(queue);
    assert_int_equal(fixture_sql(&fixture, "SELECT state FROM jobs"), JOB_FAILED);
    assert_int_equal(fixture_sql(&fixture, "SELECT count(*) FROM corpora"), 0);

    submit(queue, "", 1);
    fixture_sql(&fixture, "UPDATE jobs SET ended_at = 1 WHERE state = 3");
    assert_ok(jobs_prune(queue));
    assert_int_equal(fixture_sql(&fixture, "SELECT sum(id) FROM jobs"), id + 1);
    jobs_close(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_shows_its_progress_and_commits_with_its_result),
        cmocka_unit_test(cancelling_and_limits),
        cmocka_unit_test(large_jobs_wait_their_turn_for_memory_and_small_ones_pass),
        cmocka_unit_test(a_job_that_keeps_killing_the_daemon_fails_and_its_neighbour_does_not),
        cmocka_unit_test(clean_stops_count_against_no_job),
        cmocka_unit_test(a_failure_that_cannot_be_written_shows_and_is_written_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
