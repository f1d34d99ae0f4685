/* A sample of a view's documents as points: on a map, or by two of their fields. */
#include "kindred/describe/projection.h"
#include "kindred/base/numbers.h"
#include "kindred/base/print.h"
#include "kindred/base/random.h"
#include "kindred/corpus/documents.h"
#include "kindred/document/derived.h"
#include "kindred/view/members.h"
#include "kindred/view/reads.h"

#include <math.h>

typedef struct {
    size_t count;
    uint32_t *members;
    StoredDocument *documents;
    double (*points)[2]; /* NAN for a document with no place */
    const char *method;
} Sample;

static Status draw_sample(View *view, const Members *members, size_t size, Sample *sample) {
    Random random = random_stream(0, 0);
    *sample = (Sample){.count = min_size(size, members->count)};
    TRY(ALLOC(&view->at->arena, sample->members, sample->count));
    TRY(ALLOC(&view->at->arena, sample->points, sample->count));
    random_sample(&random, members->count, sample->count, sample->members);
    TRY(members_fetch(view->at, members, sample->members, sample->count, &view->at->arena,
                      &sample->documents));
    size_t kept = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (sample->documents[i].document.id.data) {
            sample->members[kept] = sample->members[i];
            sample->points[kept][0] = NAN;
            sample->documents[kept++] = sample->documents[i];
        }
    sample->count = kept;
    return STATUS_OK;
}

static Status place_by_field(const View *view, const char *option, const char *name, size_t axis,
                             Sample *sample) {
    const CorpusField *described;
    if (!name)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", option, "Give both `x` and `y`, or neither.");
    TRY(corpus_require_field(&view->at->corpus, name, option, &described));
    if (described->type != FIELD_NUMBER)
        return FAIL_FIELD(STATUS_INVALID, "not_numeric", option,
                          "`%s` must name a numeric field, and `%.80s` is not.", option, name);
    for (size_t i = 0; i < sample->count; i++) {
        const Field *field;
        Field derived;
        TRY(document_value(&sample->documents[i].document, str_from(name), &derived, &field));
        sample->points[i][axis] = field && field->type == FIELD_NUMBER ? field->number : NAN;
    }
    sample->method = "fields";
    return STATUS_OK;
}

static Status place_on_map(View *view, const Members *members, Sample *sample) {
    Run run = service_run(view->at->service);
    const Vectorizer *vectorizer;
    Loaded loaded;
    TRY(view->functions->vectorizer(view, &vectorizer));
    TRY(load_features(&run, &view->at->arena,
                      &(DocumentSource){.fetched = sample->documents, sample->count, view->at->service},
                      vectorizer, &loaded));
    Features features = loaded.features;
    int32_t *labels;
    Projection projection;
    TRY(ALLOC(&view->at->arena, labels, features.rows));
    for (size_t row = 0; row < features.rows; row++)
        labels[row] = members->assignments.labels[sample->members[features.row_documents[row]]];
    TRY(projection_make(&run, &view->at->arena, &features, labels, members->k, &projection));
    for (size_t row = 0; row < features.rows; row++)
        for (size_t axis = 0; axis < 2; axis++)
            sample->points[features.row_documents[row]][axis] =
                float_as_written(matrix_row(&projection.points, row)[axis]);
    sample->method = projection.method;
    return STATUS_OK;
}

Status view_list_projection(View *view, const ProjectionRequest *request, Listing *listing) {
    TRY(view_take_members(view, NULL, &(Filter){0}));
    const Members *members = view->members;
    Sample sample;
    TRY(draw_sample(view, members, (size_t)request->sample, &sample));
    if (view->follows_corpus && (!view->k || !sample.count))
        return STATUS_OK;
    if (request->x || request->y) {
        TRY(place_by_field(view, "x", request->x, 0, &sample));
        TRY(place_by_field(view, "y", request->y, 1, &sample));
    } else {
        TRY(place_on_map(view, members, &sample));
    }
    listing_columns(listing, CHOICES("id", "x", "y", "cluster"));
    for (size_t i = listing_start(listing); i < sample.count; i++) {
        if (isnan(sample.points[i][0]) || isnan(sample.points[i][1]))
            continue;
        if (!listing_row(listing, i))
            break;
        int32_t cluster = members->assignments.labels[sample.members[i]];
        if (request->with_documents)
            document_add_to_row(listing, &sample.documents[i].document);
        else
            row_str(listing, "id", sample.documents[i].document.id);
        row_number(listing, "x", sample.points[i][0]);
        row_number(listing, "y", sample.points[i][1]);
        row_number(listing, "cluster", cluster == CLUSTER_NONE ? NAN : (double)cluster);
    }
    json_add_text(listing_extras(listing), "method", sample.method);
    json_add_integer(listing_extras(listing), "sample", (int64_t)sample.count);
    json_add_integer(listing_extras(listing), "documents", (int64_t)members->count);
    return STATUS_OK;
}
