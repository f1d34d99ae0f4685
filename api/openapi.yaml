openapi: 3.1.0
info:
  title: Kindred
  version: 0.4.0
  description: |
    Upload documents, cluster them and read the clusters.

    - An error is `application/problem+json` with a stable `code`. An unknown option is an error.
    - A list is `{"items": [...], "next": cursor or null}`. `format=csv` or `format=ndjson` gives all of it.
    - Every GET carries an `ETag`, answers `304` to `If-None-Match`, and also answers HEAD. With
      `If-None-Match`, `wait` holds the read until its reply changes.
    - Any request answers `412` if its `If-Match` lacks the `ETag` that a GET of its URL would have now, and a
      write does if its `If-None-Match` has it.
    - A length of time is a number and a unit: `30s`, `10m`, `12h`, `90d` or `2w`.
    - Times go out as RFC 3339 in UTC. A figure that is undefined is `null`.
    - Every reply names its line of the log in `X-Request-Id`.
security:
  - key: []
  - {}
paths:
  /v1/corpora:
    get:
      operationId: listCorpora
      summary: The corpora, oldest first
      tags: [Corpora]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/CorpusPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}:
    get:
      operationId: getCorpus
      summary: What a corpus holds
      tags: [Corpora]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Corpus"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateCorpus
      summary: Set how long documents are kept
      description: |
        Documents whose timestamp is more than `retain` before now are deleted, at once and from then on.
        One without a timestamp goes by its arrival.
      tags: [Corpora]
      parameters:
        - {$ref: "#/components/parameters/Name"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                retain:
                  type: [string, "null"]
                  description: A duration, or null for ever.
                  examples: [90d]
      responses:
        "200": {$ref: "#/components/responses/Corpus"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteCorpus
      summary: Delete a corpus and all that was made from it
      description: |
        Cancels its jobs. Refused with 409 while a monitor uses it.
      tags: [Corpora]
      parameters:
        - {$ref: "#/components/parameters/Name"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/documents:
    post:
      operationId: uploadDocuments
      summary: Add or replace documents
      description: |
        Makes the corpus if need be. All or nothing, and durable once answered. The same id again replaces
        the document. One that keeps its text, counts or vector keeps its place, arrival time and cluster. A record
        that would erase a stored text is refused as `would_erase`.
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/IdField"}
        - {$ref: "#/components/parameters/TextField"}
        - {$ref: "#/components/parameters/TimeField"}
        - {$ref: "#/components/parameters/RecordsField"}
        - {$ref: "#/components/parameters/OnError"}
        - {$ref: "#/components/parameters/Input"}
        - {$ref: "#/components/parameters/Layout"}
        - {$ref: "#/components/parameters/Sheet"}
        - {$ref: "#/components/parameters/File"}
        - {$ref: "#/components/parameters/Charset"}
        - {$ref: "#/components/parameters/UploadZone"}
        - {$ref: "#/components/parameters/DateOrder"}
        - {$ref: "#/components/parameters/Epoch"}
        - {$ref: "#/components/parameters/Delimiter"}
        - {$ref: "#/components/parameters/Quotes"}
        - {$ref: "#/components/parameters/Decimal"}
        - {$ref: "#/components/parameters/HeaderRow"}
        - {$ref: "#/components/parameters/AsText"}
        - {$ref: "#/components/parameters/UploadMode"}
        - {$ref: "#/components/parameters/DryRun"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody: {$ref: "#/components/requestBodies/Documents"}
      responses:
        "200":
          description: What was stored, and what was understood.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Upload"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listDocuments
      summary: The documents, in order of arrival
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/DocumentPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteDocuments
      summary: Delete the documents that pass a filter
      description: |
        The filter may not be empty.
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
      responses:
        "200":
          description: How many.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Deletion"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/search:
    get:
      operationId: searchDocuments
      summary: The documents nearest in meaning, best first
      description: |
        Give `text` or `like`. Up to about 20,000 short texts that are not yet encoded are encoded within the request.
        With more, a job is queued and the reply says how many are `pending`. A JSON page has 20 by default.
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {name: text, in: query, schema: {type: string}, description: What to search for.}
        - name: like
          in: query
          schema: {type: string}
          description: The id of a document to search by, which is left out. Its own `vector` is used if it has one.
        - {name: encoder, in: query, schema: {type: string}, description: "By default, the one that suits."}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: A page, or as CSV or NDJSON the whole list.
          headers:
            Search-Coverage:
              description: "`searched`, `pending` and any `job`, in every format."
              schema: {type: string, examples: ["searched=500, pending=215500, job=7"]}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Page"}
                required: [encoder, searched, pending, job]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/FoundDocument"}}
                  encoder: {type: [string, "null"], description: Null when uploaded vectors were compared.}
                  searched: {type: integer, description: Documents that pass the filter and were compared.}
                  pending: {type: integer, description: Those that pass it and are not yet encoded.}
                  job: {type: [string, "null"], description: The job that encodes them.}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/encodings:
    post:
      operationId: encodeCorpus
      summary: Encode every text, ahead of searches
      description: Answers with the job that is already doing so, if there is one.
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Wait"}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                encoder: {type: string, description: "By default, the one that suits."}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/documents/{id}:
    get:
      operationId: getDocument
      summary: One document
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/DocumentId"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The document.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Document"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteDocument
      summary: Delete one document
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/DocumentId"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/jobs:
    get:
      operationId: listJobs
      summary: The jobs, newest first
      tags: [Jobs]
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/JobState"}}
        - {name: corpus, in: query, schema: {type: string}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/JobPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}:
    get:
      operationId: getJob
      summary: One job
      tags: [Jobs]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The job, whether it has ended or not.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteJob
      summary: Delete a job that has ended
      description: |
        What it made stays.
      tags: [Jobs]
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Stop a job
      description: |
        A job that has ended is left as it is.
      tags: [Jobs]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/backup:
    post:
      operationId: makeBackup
      summary: A consistent copy of everything stored
      description: |
        To restore it, save it as `kindred.db` in an empty data directory.
      tags: [Daemon]
      responses:
        "200":
          description: An SQLite database.
          content:
            application/vnd.sqlite3: {}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/vectorizations:
    post:
      operationId: createVectorization
      summary: Turn documents into a matrix and keep it
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Wait"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/VectorizationRequest"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listCorpusVectorizations
      summary: A corpus's vectorizations
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/VectorizationPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/vectorizations:
    get:
      operationId: listVectorizations
      summary: All vectorizations
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/VectorizationPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/vectorizations/{id}:
    get:
      operationId: getVectorization
      summary: A vectorization
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Its shape and options.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Vectorization"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteVectorization
      summary: Delete a vectorization; models made from it stay
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/vectorizations/{id}/vocabulary:
    get:
      operationId: listVocabulary
      summary: Its terms
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/VocabularyTermPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/vectorizations/{id}/rows:
    get:
      operationId: listMatrixRows
      summary: Its documents
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/MatrixRowPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/vectorizations/{id}/matrix:
    get:
      operationId: getMatrix
      summary: Its matrix
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Matrix Market, in coordinate form. A standardised sparse matrix is scaled but not centred.
          content:
            text/plain: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/algorithms:
    get:
      operationId: listAlgorithms
      summary: The algorithms and their parameters
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/AlgorithmPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/algorithms/{name}:
    get:
      operationId: getAlgorithm
      summary: One algorithm
      tags: [Models]
      parameters:
        - {name: name, in: path, required: true, schema: {type: string, examples: [kmeans]}}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: It and its parameters.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Algorithm"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/encoders:
    get:
      operationId: listEncoders
      summary: The sentence encoders that are loaded
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/EncoderPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/embeddings:
    post:
      operationId: embed
      summary: Turn texts into vectors, storing nothing
      description: >
        OpenAI's request and reply. A text is cut off at the encoder's `max_tokens`, and one call takes
        300,000 tokens.
      tags: [Models]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/EmbeddingsRequest"}
      responses:
        "200":
          description: A vector of unit length for each text, in order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Embeddings"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/cluster:
    post:
      operationId: cluster
      summary: Cluster documents in one call, storing nothing
      description: >
        Takes any body that an upload takes, with its options. A model's keys go in the query, or beside `documents` in a
        JSON body. In the query, `params.NAME`, `features.NAME`, `filter.q`, `filter.from`, `filter.to` and
        `filter.where.FIELD` each give one key within those. A document without an id is known by its place, from 0.
      tags: [Models]
      parameters:
        - {name: k, in: query, description: "A number, several with commas, or `auto`.", schema: {type: [integer, string]}}
        - {name: algorithm, in: query, schema: {type: string}}
        - {name: criterion, in: query, schema: {type: string}}
        - {name: seed, in: query, schema: {type: integer, minimum: 0}}
        - {name: silhouette_sample, in: query, description: A number or `all`., schema: {type: [integer, string]}}
        # Generated code may have a variable `params` of its own.
        - name: more_keys
          in: query
          description: "`params` as JSON, and keys with a dot, such as `features.language`."
          style: form
          explode: true
          schema: {type: object, additionalProperties: {type: string}}
        - {name: features, in: query, description: As JSON., schema: {type: string}}
        - {name: filter, in: query, description: As JSON., schema: {type: string}}
        - name: format
          in: query
          description: "`csv` is the body's own rows, each with `cluster`, `label` and `score`."
          schema: {enum: [json, csv], default: json}
        - {$ref: "#/components/parameters/IdField"}
        - {$ref: "#/components/parameters/TextField"}
        - {$ref: "#/components/parameters/TimeField"}
        - {$ref: "#/components/parameters/RecordsField"}
        - {$ref: "#/components/parameters/OnError"}
        - {$ref: "#/components/parameters/Input"}
        - {$ref: "#/components/parameters/Layout"}
        - {$ref: "#/components/parameters/Sheet"}
        - {$ref: "#/components/parameters/File"}
        - {$ref: "#/components/parameters/Charset"}
        - {$ref: "#/components/parameters/UploadZone"}
        - {$ref: "#/components/parameters/DateOrder"}
        - {$ref: "#/components/parameters/Epoch"}
        - {$ref: "#/components/parameters/Delimiter"}
        - {$ref: "#/components/parameters/Quotes"}
        - {$ref: "#/components/parameters/Decimal"}
        - {$ref: "#/components/parameters/HeaderRow"}
        - {$ref: "#/components/parameters/AsText"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ClusterRequest"}
          application/octet-stream:
            schema: {type: string, format: binary, description: "A file. Its own media type, or a form, will do too."}
      responses:
        "200":
          description: The clusters and each document's assignment.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterReply"}
            text/csv: {}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/models:
    post:
      operationId: createModel
      summary: Cluster a corpus
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Wait"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ModelRequest"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listCorpusModels
      summary: A corpus's models
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/ModelPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models:
    get:
      operationId: listModels
      summary: All models
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/ModelPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}:
    get:
      operationId: getModel
      summary: A model
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: How it was made.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteModel
      summary: Delete a model and its regressions
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/clusters:
    get:
      operationId: listClusters
      summary: Its clusters
      description: With a filter, sizes, shares and examples are of the documents that pass.
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/ClusterPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/clusters/{c}:
    get:
      operationId: getCluster
      summary: A cluster
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: labelCluster
      summary: Name a cluster
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ClusterId"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ClusterPatch"}
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/clusters/{c}/terms:
    get:
      operationId: listTerms
      summary: A cluster's terms
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Rank"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/TermPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/clusters/{c}/documents:
    get:
      operationId: listClusterDocuments
      summary: A cluster's documents
      description: >
        `c` may be `unassigned`.
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Sort"}
        - {$ref: "#/components/parameters/Subtheme"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/AssignedDocumentPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/clusters/{c}/subthemes:
    get:
      operationId: listSubthemes
      summary: A cluster's sub-themes
      description: >
        `c` may be `unassigned`. The first read of a cluster may take seconds.
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/SubthemePage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/assignments:
    get:
      operationId: listAssignments
      summary: Each document's cluster
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Include"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          $ref: "#/components/responses/AssignmentPage"
          description: In order of arrival.
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/silhouettes:
    get:
      operationId: listSilhouettes
      summary: Silhouettes of the sampled documents
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/SilhouettePage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/selection:
    get:
      operationId: listSelection
      summary: Each k that was tried
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/TrialPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/metrics:
    get:
      operationId: getModelMetrics
      summary: How good the clusters are
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/LabelField"}
        - {$ref: "#/components/parameters/Against"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Metrics"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/breakdown:
    get:
      operationId: listBreakdown
      summary: A field, cluster by cluster
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/BreakdownField"}
        - {$ref: "#/components/parameters/Categorical"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/BreakdownPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/dendrogram:
    get:
      operationId: getDendrogram
      summary: Its hierarchy
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Over"}
        - {$ref: "#/components/parameters/Top"}
        - {$ref: "#/components/parameters/DendrogramFormat"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Dendrogram"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/projection:
    get:
      operationId: listProjection
      summary: A two-dimensional map of a sample
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/X"}
        - {$ref: "#/components/parameters/Y"}
        - {$ref: "#/components/parameters/Sample"}
        - {$ref: "#/components/parameters/WithDocuments"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/PointPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/cuts:
    post:
      operationId: createCut
      summary: Make a model by cutting the hierarchy, without refitting
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CutRequest"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/predict:
    post:
      operationId: predict
      summary: Assign new documents, storing nothing
      description: >
        Takes the bodies and query options of an upload. A document without an id is known by its place, from 0.
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/IdField"}
        - {$ref: "#/components/parameters/TextField"}
        - {$ref: "#/components/parameters/TimeField"}
        - {$ref: "#/components/parameters/RecordsField"}
        - {$ref: "#/components/parameters/OnError"}
        - {$ref: "#/components/parameters/Input"}
        - {$ref: "#/components/parameters/Layout"}
        - {$ref: "#/components/parameters/Sheet"}
        - {$ref: "#/components/parameters/File"}
        - {$ref: "#/components/parameters/Charset"}
        - {$ref: "#/components/parameters/UploadZone"}
        - {$ref: "#/components/parameters/DateOrder"}
        - {$ref: "#/components/parameters/Epoch"}
        - {$ref: "#/components/parameters/Delimiter"}
        - {$ref: "#/components/parameters/Quotes"}
        - {$ref: "#/components/parameters/Decimal"}
        - {$ref: "#/components/parameters/HeaderRow"}
        - {$ref: "#/components/parameters/AsText"}
        - {$ref: "#/components/parameters/Format"}
      requestBody: {$ref: "#/components/requestBodies/Documents"}
      responses:
        "200":
          $ref: "#/components/responses/AssignmentPage"
          description: In the order sent.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/regressions:
    post:
      operationId: startRegression
      summary: Regress a field on the model's clusters
      description: >-
        A lasso path, chosen by AICc, on cluster memberships or topic weights: linear for a number, logistic for
        one class against the rest. The job names its `regression`.
      tags: [Regressions]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RegressionRequest"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listModelRegressions
      summary: A model's regressions, newest first
      tags: [Regressions]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/RegressionPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/regressions:
    get:
      operationId: listRegressions
      summary: All regressions, newest first
      tags: [Regressions]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/RegressionPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/regressions/{id}:
    get:
      operationId: getRegression
      summary: A regression
      tags: [Regressions]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The regression.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Regression"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteRegression
      summary: Delete a regression
      tags: [Regressions]
      parameters:
        - {$ref: "#/components/parameters/Id"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/report:
    get:
      operationId: getReport
      summary: A report on a period
      description: >
        Against the period of the same length before it. Without `from`, it is the last week, or the last day, four
        weeks, quarter or year if that suits the documents better. A `from` or `to` without an offset is in `tz`.
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/ReportBy"}
        - {$ref: "#/components/parameters/ReportSentiment"}
        - {$ref: "#/components/parameters/ReportThemes"}
        - {$ref: "#/components/parameters/ReportFormat"}
        - {$ref: "#/components/parameters/Zone"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Report"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/models/{id}/timeline:
    get:
      operationId: listTimeline
      summary: Documents by time and cluster
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Interval"}
        - {$ref: "#/components/parameters/Zone"}
        - {$ref: "#/components/parameters/TimelineLayout"}
        - {$ref: "#/components/parameters/WithMuted"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Timeline"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors:
    get:
      operationId: listMonitors
      summary: All monitors
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/MonitorPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}:
    put:
      operationId: putMonitor
      summary: Make a monitor, or change its settings
      description: >
        Makes the corpus if need be. A monitor keeps its clusters when its settings change, and cannot change corpus.
        A monitor that was read may also be sent back whole; its state is then ignored.
        Watches and webhooks stay as they are unless the request lists them.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MonitorRequest"}
      responses:
        "200":
          $ref: "#/components/responses/Monitor"
          description: Changed, or as it was.
        "201":
          $ref: "#/components/responses/Monitor"
          description: Made.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getMonitor
      summary: A monitor
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          $ref: "#/components/responses/Monitor"
          description: Its settings and state.
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteMonitor
      summary: Delete a monitor and its history; the corpus stays
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/refits:
    post:
      operationId: createRefit
      summary: Refit now
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters:
    get:
      operationId: listMonitorClusters
      summary: Its clusters, with their trends
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterStates"}
        - {$ref: "#/components/parameters/Period"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Largest first; 1,000 to a page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MonitorClusterList"}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    post:
      operationId: giveMonitorTheme
      summary: Add a theme of your own
      description: >
        It is no part of the settings, so a `PUT` keeps it. The documents that it names are in it at once, and a refit starts, even if
        refits are manual, to give it the rest.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GivenTheme"}
      responses:
        "201": {$ref: "#/components/responses/MonitorCluster"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}:
    get:
      operationId: getMonitorCluster
      summary: A cluster, in any state
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Period"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/MonitorCluster"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: editMonitorCluster
      summary: Name or mute a cluster
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MonitorClusterPatch"}
      responses:
        "200": {$ref: "#/components/responses/MonitorCluster"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: withdrawMonitorTheme
      summary: Give up a given theme
      description: It fades, and a refit starts, to find other clusters for its documents. A found cluster is refused.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
      responses:
        "204": {description: Given up.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/merge:
    post:
      operationId: mergeMonitorCluster
      summary: Merge a cluster into another
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MergeRequest"}
      responses:
        "200":
          $ref: "#/components/responses/MonitorCluster"
          description: The cluster that was merged away, with `edit`.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/split:
    post:
      operationId: splitMonitorCluster
      summary: Make clusters of a cluster's sub-themes
      description: The largest part keeps the id. Once the job has succeeded, its `edit` names the edit, which lists the parts.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Wait"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SplitRequest"}
      responses:
        "200": {$ref: "#/components/responses/JobEnded"}
        "202": {$ref: "#/components/responses/JobAccepted"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/themes:
    get:
      operationId: listMonitorThemes
      summary: Its given themes, as a list for another monitor or a model
      description: The documents that a theme names are given as example texts, so `items` suits any corpus.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Oldest first; 1,000 to a page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/GivenTheme"}}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/edits:
    get:
      operationId: listMonitorEdits
      summary: The merges, splits and moves that users have made
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Newest first. One that has been undone is not listed.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Edit"}}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/edits/{id}:
    delete:
      operationId: undoMonitorEdit
      summary: Undo a merge, split or move
      description: Refused with 409 `edit_in_use`, which names the later edit, while one rests on it.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: Undone.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/events:
    get:
      operationId: listMonitorEvents
      summary: What has happened to its clusters
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Since"}
        - {$ref: "#/components/parameters/EventOrder"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/EventPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/events/{event}/documents:
    get:
      operationId: listMonitorEventDocuments
      summary: The documents behind an event
      description: Up to 1,000 of those that it counted, less any deleted since, the most telling first.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {name: event, in: path, required: true, schema: {type: integer}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/DocumentPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/webhooks/{id}/deliveries:
    get:
      operationId: listDeliveries
      summary: What a webhook has been sent, newest first
      description: The last 1,000 are kept.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/WebhookId"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/DeliveryPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/webhooks/{id}/test:
    post:
      operationId: testWebhook
      summary: Send a webhook a test message
      description: It is tried once. With `wait`, the reply says how that went.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/WebhookId"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          $ref: "#/components/responses/Delivery"
          description: It has been delivered, or has failed.
        "202":
          $ref: "#/components/responses/Delivery"
          description: It is still pending.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/report:
    get:
      operationId: getMonitorReport
      summary: A report on a period
      description: >
        Against the period of the same length before it. Without `from`, it is the last week, or the last day, four
        weeks, quarter or year if that suits the documents better. A `from` or `to` without an offset is in `tz`.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ReportBy"}
        - {$ref: "#/components/parameters/ReportSentiment"}
        - {$ref: "#/components/parameters/ReportThemes"}
        - {$ref: "#/components/parameters/ReportFormat"}
        - {$ref: "#/components/parameters/Zone"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Report"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/timeline:
    get:
      operationId: listMonitorTimeline
      summary: Documents by time and cluster
      description: >
        Covers the window unless `from` reaches further back.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Interval"}
        - {$ref: "#/components/parameters/Zone"}
        - {$ref: "#/components/parameters/TimelineLayout"}
        - {$ref: "#/components/parameters/WithMuted"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Timeline"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/terms:
    get:
      operationId: listMonitorTerms
      summary: A cluster's terms
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Rank"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/TermPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/documents:
    get:
      operationId: listMonitorClusterDocuments
      summary: A cluster's documents
      description: >
        `c` may be `unassigned`.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Sort"}
        - {$ref: "#/components/parameters/Subtheme"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/AssignedDocumentPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    post:
      operationId: moveMonitorDocuments
      summary: Move documents to a cluster
      description: >
        They are there at once, and stay. Documents like them follow at the next refit. `c` may be `unassigned`.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MoveRequest"}
      responses:
        "200":
          description: The edit.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Move"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/subthemes:
    get:
      operationId: listMonitorSubthemes
      summary: A cluster's sub-themes
      description: >
        `c` may be `unassigned`. The first read of a cluster may take seconds.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/SubthemePage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/assignments:
    get:
      operationId: listMonitorAssignments
      summary: Each document's cluster
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Include"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          $ref: "#/components/responses/AssignmentPage"
          description: In order of arrival.
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/silhouettes:
    get:
      operationId: listMonitorSilhouettes
      summary: Silhouettes of the sampled documents
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/SilhouettePage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/selection:
    get:
      operationId: listMonitorSelection
      summary: Each k that was tried
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/TrialPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/metrics:
    get:
      operationId: getMonitorMetrics
      summary: How good the clusters are
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/LabelField"}
        - {$ref: "#/components/parameters/Against"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Metrics"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/breakdown:
    get:
      operationId: listMonitorBreakdown
      summary: A field, cluster by cluster
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/BreakdownField"}
        - {$ref: "#/components/parameters/Categorical"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/BreakdownPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/dendrogram:
    get:
      operationId: getMonitorDendrogram
      summary: Its hierarchy
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/Over"}
        - {$ref: "#/components/parameters/Top"}
        - {$ref: "#/components/parameters/DendrogramFormat"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/Dendrogram"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/projection:
    get:
      operationId: listMonitorProjection
      summary: A two-dimensional map of a sample
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/X"}
        - {$ref: "#/components/parameters/Y"}
        - {$ref: "#/components/parameters/Sample"}
        - {$ref: "#/components/parameters/WithDocuments"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200": {$ref: "#/components/responses/PointPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/predict:
    post:
      operationId: monitorPredict
      summary: Assign new documents, storing nothing
      description: >
        Takes the bodies and query options of an upload. A document without an id is known by its place, from 0.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/Name"}
        - {$ref: "#/components/parameters/IdField"}
        - {$ref: "#/components/parameters/TextField"}
        - {$ref: "#/components/parameters/TimeField"}
        - {$ref: "#/components/parameters/RecordsField"}
        - {$ref: "#/components/parameters/OnError"}
        - {$ref: "#/components/parameters/Input"}
        - {$ref: "#/components/parameters/Layout"}
        - {$ref: "#/components/parameters/Sheet"}
        - {$ref: "#/components/parameters/File"}
        - {$ref: "#/components/parameters/Charset"}
        - {$ref: "#/components/parameters/UploadZone"}
        - {$ref: "#/components/parameters/DateOrder"}
        - {$ref: "#/components/parameters/Epoch"}
        - {$ref: "#/components/parameters/Delimiter"}
        - {$ref: "#/components/parameters/Quotes"}
        - {$ref: "#/components/parameters/Decimal"}
        - {$ref: "#/components/parameters/HeaderRow"}
        - {$ref: "#/components/parameters/AsText"}
        - {$ref: "#/components/parameters/Format"}
      requestBody: {$ref: "#/components/requestBodies/Documents"}
      responses:
        "200":
          $ref: "#/components/responses/AssignmentPage"
          description: In the order sent.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /:
    get:
      operationId: getDashboard
      summary: The dashboard
      tags: [Daemon]
      security: []
      parameters:
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The page.
          content:
            text/html: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /assets/{file}:
    get:
      operationId: getAsset
      summary: A file of the dashboard
      tags: [Daemon]
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The file.
          content:
            "*/*": {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the daemon is serving
      tags: [Daemon]
      security: []
      parameters:
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status, version]
                properties:
                  status: {type: string, enum: [ok]}
                  version: {type: string}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getDaemonMetrics
      summary: Counters for Prometheus
      tags: [Daemon]
      parameters:
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: getOpenApiJson
      summary: This reference, as JSON
      tags: [Daemon]
      security: []
      parameters:
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: An OpenAPI 3.1 document.
          content:
            application/json:
              schema:
                type: object
                required: [openapi, paths]
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: getOpenApiYaml
      summary: This reference, as YAML
      tags: [Daemon]
      security: []
      parameters:
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: An OpenAPI 3.1 document.
          content:
            application/yaml: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
webhooks:
  event:
    post:
      summary: What a monitor's webhook is sent in the format `json`
      description: >
        Signed to the Standard Webhooks specification, in the headers `webhook-id`, `webhook-timestamp` and
        `webhook-signature`.
      security: []
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/WebhookMessage"}
      responses:
        2XX: {description: Delivered.}
        "410": {description: The webhook is turned off.}
        default: {description: It is tried again.}
components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: Needed once the daemon has a key. The read-only key may call whatever stores nothing.
  parameters:
    Limit:
      name: limit
      in: query
      description: Items in a page; 100 unless the route says otherwise. Cuts a CSV or NDJSON list short too.
      schema: {type: integer, minimum: 1, maximum: 10000}
    Cursor:
      name: cursor
      in: query
      description: The `next` of the page before.
      schema: {type: string}
    Format:
      name: format
      in: query
      description: "`csv` and `ndjson` give the whole list."
      schema: {type: string, enum: [json, csv, ndjson], default: json}
    Wait:
      name: wait
      in: query
      description: Seconds to hold the reply until the job ends or, with `If-None-Match`, until it changes.
      schema: {type: number, minimum: 0, maximum: 3600}
    From:
      name: from
      in: query
      description: Only documents from this time on, as RFC 3339 or epoch milliseconds. A number that looks like seconds is refused.
      schema: {type: string}
    To:
      name: to
      in: query
      description: Only documents before this time.
      schema: {type: string}
    Q:
      name: q
      in: query
      description: >-
        Only documents whose text has all these words, whole and in any case. `bag*` is a prefix and `"on hold"` a phrase.
        `OR` gives a choice, `-` excludes a word, phrase or group, and brackets group. `AND` is the same as a space, and
        `OR` binds tighter: `lost bag OR suitcase` is `lost (bag OR suitcase)`. At most 64 words, and brackets 16 deep.
      schema: {type: string}
    Include:
      name: include
      in: query
      description: What to join to each row, with commas, of `label`, `text`, `timestamp` and `fields`.
      schema: {type: string}
    Where:
      name: where
      in: query
      description: "`where.FIELD=VALUE` keeps documents with that value. Repeat it to allow several values."
      style: form
      explode: true
      schema:
        type: object
        patternProperties:
          "^where\\..+": {type: string}
        additionalProperties: false
    Name:
      name: name
      in: path
      required: true
      description: A corpus's or a monitor's.
      schema: {type: string, pattern: "^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}$"}
    WebhookId:
      name: id
      in: path
      required: true
      description: As in the monitor's `webhooks`.
      schema: {type: string}
    DocumentId:
      name: id
      in: path
      required: true
      description: Percent-encoded.
      schema: {type: string}
    UploadMode:
      name: mode
      in: query
      description: With `update`, a record changes only what it gives, and one whose id is not stored is skipped.
      schema: {type: string, enum: [replace, update], default: replace}
    DryRun:
      name: dry_run
      in: query
      description: Say what is understood, and store nothing.
      schema: {type: boolean, default: false}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: For a day, the same documents with the same key get the first reply and are not stored again.
      schema: {type: string, minLength: 1, maxLength: 255}
    IdField:
      name: id_field
      in: query
      description: The column or key with the ids, with dots for a nested one; `none` to have new ones given.
      schema: {type: string}
    TextField:
      name: text_field
      in: query
      description: The column or key with the text, several with commas to join them, or `none`.
      schema: {type: string}
    RecordsField:
      name: records_field
      in: query
      description: The key of the JSON list that holds the records, with dots if it is nested, or `none`.
      schema: {type: string}
    TimeField:
      name: time_field
      in: query
      description: The column or key with the time, or `none`.
      schema: {type: string}
    OnError:
      name: on_error
      in: query
      description: With `skip`, bad records are listed and the others kept.
      schema: {type: string, enum: [fail, skip], default: fail}
    Input:
      name: input
      in: query
      description: What the body is, whatever its content type.
      schema: {type: string, enum: [json, csv, text]}
    Layout:
      name: layout
      in: query
      description: The shape of JSON records; `documents` takes them as they are.
      schema: {type: string}
    Sheet:
      name: sheet
      in: query
      description: The name of a workbook's sheet; by default the first with a table.
      schema: {type: string}
    File:
      name: file
      in: query
      description: The file to read in a zip archive, or a pattern such as `posts-*.csv`.
      schema: {type: string}
    Charset:
      name: charset
      in: query
      description: The character set of a body with no byte-order mark.
      schema: {type: string}
    UploadZone:
      name: tz
      in: query
      description: The time zone of times that have no offset; UTC by default.
      schema: {type: string}
    DateOrder:
      name: date_order
      in: query
      description: How to read a date such as 01/02/2024.
      schema: {type: string, enum: [day_first, month_first, year_first]}
    Epoch:
      name: epoch
      in: query
      description: The unit of times that are numbers.
      schema: {type: string, enum: [seconds, milliseconds, microseconds, nanoseconds, spreadsheet]}
    Delimiter:
      name: delimiter
      in: query
      description: What separates a table's cells.
      schema: {type: string, enum: [tab, semicolon, comma, pipe]}
    Quotes:
      name: quotes
      in: query
      description: With `none`, a quote in a table is a character like any other.
      schema: {type: string, enum: [double, none], default: double}
    Decimal:
      name: decimal
      in: query
      description: The decimal mark of a table's numbers.
      schema: {type: string, enum: [point, comma]}
    HeaderRow:
      name: header_row
      in: query
      description: The line of a table's header, or 0 if it has none.
      schema: {type: integer, minimum: 0, maximum: 1000000}
    AsText:
      name: as_text
      in: query
      description: Fields to keep as text, whatever they look like; comma-separated.
      schema: {type: string}
    Id: {name: id, in: path, required: true, schema: {type: string}}
    ClusterId: {name: c, in: path, required: true, schema: {type: string}}
    Rank:
      name: rank
      in: query
      description: "`tfidf` takes the cluster as one document; `lift` is its share of a term over the corpus's."
      schema: {type: string, enum: [distinctive, tfidf, frequency, lift, probability], default: distinctive}
    Sort:
      name: sort
      in: query
      description: Best score first, or newest first.
      schema: {type: string, enum: [typical, time], default: typical}
    Subtheme:
      name: subtheme
      in: query
      description: The id of one of the cluster's sub-themes, or `unassigned`. Scores are then for that sub-theme.
      schema: {type: string}
    LabelField:
      name: label_field
      in: query
      description: A field of known classes to compare the clusters with. Not with `against`.
      schema: {type: string}
    Against:
      name: against
      in: query
      description: Another model to compare the clusters with, by document id.
      schema: {type: string}
    BreakdownField:
      name: field
      in: query
      required: true
      description: The field to break down.
      schema: {type: string}
    Categorical:
      name: categorical
      in: query
      description: Count a numeric field's values instead of giving their spread.
      schema: {type: boolean, default: false}
    X:
      name: x
      in: query
      description: With `y`, two numeric fields to plot instead of the map.
      schema: {type: string}
    Y:
      name: y
      in: query
      description: See `x`.
      schema: {type: string}
    Sample:
      name: sample
      in: query
      description: The most documents to draw.
      schema: {type: integer, minimum: 1, maximum: 10000, default: 3000}
    WithDocuments:
      name: documents
      in: query
      description: Add each point's `text`, `timestamp` and `fields`.
      schema: {type: boolean, default: false}
    Over:
      name: over
      in: query
      description: By default documents if the algorithm made such a tree, else clusters.
      schema: {type: string, enum: [documents, clusters]}
    Top:
      name: top
      in: query
      description: Keep only the last merges, as a tree of this many leaves.
      schema: {type: integer, minimum: 1}
    DendrogramFormat:
      name: format
      in: query
      description: JSON or Newick text.
      schema: {type: string, enum: [json, newick], default: json}
    Interval:
      name: interval
      in: query
      description: Calendar buckets; weeks begin on Monday. By default the finest that gives at most 200.
      schema: {type: string, enum: [minute, hour, day, week, month]}
    Zone:
      name: tz
      in: query
      description: The time zone of the calendar, and of a `from` or `to` without an offset, such as `America/New_York` or `+05:30`.
      schema: {type: string, default: UTC}
    ReportBy:
      name: by
      in: query
      description: A field. Gives each theme's rate within each of its 12 commonest values.
      schema: {type: string}
    ReportSentiment:
      name: sentiment
      in: query
      description: >-
        The field that says negative, neutral or positive. By default the corpus's own `sentiment`, if it says so of
        nine in ten documents, and otherwise `derived.sentiment`.
      schema: {type: string}
    ReportThemes:
      name: themes
      in: query
      description: The most themes to list.
      schema: {type: integer, minimum: 1, maximum: 200, default: 20}
    ReportFormat:
      name: format
      in: query
      description: "`html` is one page that runs and fetches nothing."
      schema: {type: string, enum: [json, html, markdown], default: json}
    TimelineLayout:
      name: layout
      in: query
      description: A row for each bucket and cluster, or a row for each bucket with a column for each cluster.
      schema: {type: string, enum: [long, wide], default: long}
    WithMuted:
      name: muted
      in: query
      description: False leaves out the muted clusters.
      schema: {type: boolean, default: true}
    ClusterStates:
      name: state
      in: query
      description: Which clusters to list.
      schema: {type: string, enum: [live, muted, faded, merged, all], default: live}
    Period:
      name: period
      in: query
      description: >
        The length of a trend's two periods, such as `1h`. By default from `from` to `to` or `as_of` if `from` is
        given, else a day, or half the window if that is less.
      schema: {type: string}
    Since:
      name: since
      in: query
      description: Only events with an id above this.
      schema: {type: integer, minimum: 0, default: 0}
    EventOrder:
      name: order
      in: query
      schema: {type: string, enum: [oldest, newest], default: oldest}
  responses:
    NotModified:
      description: The reply still has the `ETag` given in `If-None-Match`.
    Problem:
      description: What was wrong. A 429 or 503 has a `Retry-After`.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    JobEnded:
      description: The job, which has ended.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    JobAccepted:
      description: The job, which is queued or running.
      headers:
        Location:
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    CorpusPage:
      description: A page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Corpus"}}
        text/csv: {}
        application/x-ndjson: {}
    Corpus:
      description: The corpus.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Corpus"}
    DocumentPage:
      description: A page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Document"}}
        text/csv: {}
        application/x-ndjson: {}
    JobPage:
      description: A page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Job"}}
        text/csv: {}
        application/x-ndjson: {}
    VectorizationPage:
      description: Newest first.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Vectorization"}}
        text/csv: {}
        application/x-ndjson: {}
    VocabularyTermPage:
      description: In the order of the matrix's columns.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/VocabularyTerm"}}
        text/csv: {}
        application/x-ndjson: {}
    MatrixRowPage:
      description: In the order of the matrix's rows.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/MatrixRow"}}
        text/csv: {}
        application/x-ndjson: {}
    AlgorithmPage:
      description: By name.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Algorithm"}}
              features: {type: array, items: {$ref: "#/components/schemas/OptionDescription"}}
        text/csv: {}
        application/x-ndjson: {}
    EncoderPage:
      description: In the order in which they were loaded.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Encoder"}}
        text/csv: {}
        application/x-ndjson: {}
    ModelPage:
      description: Newest first.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Model"}}
        text/csv: {}
        application/x-ndjson: {}
    ClusterPage:
      description: Largest first; 1,000 to a page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
              documents: {type: integer}
              unassigned: {type: integer}
        text/csv: {}
        application/x-ndjson: {}
    Cluster:
      description: The cluster.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Cluster"}
    SubthemePage:
      description: By id. Ids change at a refit or a merge, and may once documents have been deleted.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Subtheme"}}
              documents: {type: integer, description: Those of the cluster that pass the filter.}
              unassigned: {type: integer, description: Those of them that are in no sub-theme.}
        text/csv: {}
        application/x-ndjson: {}
    TermPage:
      description: Heaviest first.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Term"}}
        text/csv: {}
        application/x-ndjson: {}
    AssignedDocumentPage:
      description: As they are in the corpus now.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/AssignedDocument"}}
        text/csv: {}
        application/x-ndjson: {}
    AssignmentPage:
      description: A page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/JoinedAssignment"}}
              skipped: {type: integer, description: "From `predict` with `on_error=skip`, like `errors`."}
              errors: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        text/csv: {}
        application/x-ndjson: {}
    SilhouettePage:
      description: Euclidean, in the space that was clustered.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Silhouette"}}
        text/csv: {}
        application/x-ndjson: {}
    TrialPage:
      description: By k.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Trial"}}
              criterion: {type: [string, "null"]}
        text/csv: {}
        application/x-ndjson: {}
    Metrics:
      description: Over the assigned documents.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Metrics"}
    BreakdownPage:
      description: The unassigned come last, as cluster null.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Breakdown"}}
              field: {type: string}
              type: {enum: [categorical, numeric]}
        text/csv: {}
        application/x-ndjson: {}
    Dendrogram:
      description: A linkage matrix, or Newick text.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Dendrogram"}
        text/plain: {}
    PointPage:
      description: The sampled documents that have a place; one page by default.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Point"}}
              method: {enum: [pca, neighbours, fields]}
              sample: {type: integer}
              documents: {type: integer}
        text/csv: {}
        application/x-ndjson: {}
    Timeline:
      description: Zero-filled; 10,000 rows to a page.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Timeline"}
        text/csv: {}
        application/x-ndjson: {}
    Report:
      description: The report.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Report"}
        text/html: {}
        text/markdown: {}
    MonitorPage:
      description: Oldest first.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Monitor"}}
        text/csv: {}
        application/x-ndjson: {}
    Monitor:
      description: The monitor.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Monitor"}
    MonitorCluster:
      description: The cluster.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/MonitorCluster"}
    EventPage:
      description: Oldest first, unless `order` says otherwise.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        text/csv: {}
        application/x-ndjson: {}
    Delivery:
      description: The delivery.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Delivery"}
    DeliveryPage:
      description: A page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        text/csv: {}
        application/x-ndjson: {}
    RegressionPage:
      description: A page.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Regression"}}
        text/csv: {}
        application/x-ndjson: {}
  schemas:
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: Stable; for programs to test.}
        detail: {type: string, description: What was wrong and what would be right.}
        field: {type: string, description: The option or column at fault.}
        record: {type: integer, description: "The record at fault, from 1."}
    Page:
      type: object
      description: Each kind of page says what its `items` are.
      required: [items, next]
      properties:
        next: {type: [string, "null"], description: "The `cursor` of the next page, or null on the last."}
    OptionDescription:
      type: object
      required: [name, type, default, help]
      properties:
        name: {type: string}
        type: {type: string, enum: [integer, number, boolean, choice, text, list, range]}
        default: {description: Null when the data decides.}
        help: {type: string}
        minimum: {type: number}
        maximum: {type: number}
        choices:
          type: array
          items: {type: string}
    FieldType:
      type: string
      enum: [number, text, boolean, json]
    Corpus:
      type: object
      required: [name, documents, with_text, with_timestamp, with_counts, with_vector, dimensions, text_bytes,
                 fields, retain, created_at, updated_at]
      properties:
        name: {type: string}
        documents: {type: integer}
        with_text: {type: integer}
        with_timestamp: {type: integer}
        with_counts: {type: integer}
        with_vector: {type: integer}
        dimensions: {type: [integer, "null"], description: The length of every vector.}
        text_bytes: {type: integer}
        fields:
          type: array
          items:
            type: object
            required: [name, type, documents]
            properties:
              name: {type: string}
              type: {$ref: "#/components/schemas/FieldType"}
              documents: {type: integer, description: How many have it.}
        retain: {type: [string, "null"], description: How long documents are kept; null is for ever.}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    Document:
      type: object
      required: [id, text, timestamp, fields, derived]
      properties:
        id: {type: string}
        text: {type: [string, "null"]}
        timestamp: {$ref: "#/components/schemas/OptionalTime"}
        fields: {type: object}
        derived: {$ref: "#/components/schemas/Derived"}
        counts:
          type: object
          additionalProperties: {type: number}
        vector:
          type: array
          items: {type: number}
    Derived:
      type: object
      description: >-
        Worked out from the text; null where it cannot be judged. Wherever a field is named, `derived.NAME` means one of
        these, and so does `NAME` unless the corpus has a field of that name.
      required: [sentiment, sentiment_score]
      properties:
        sentiment: {enum: [negative, neutral, positive, null]}
        sentiment_score:
          type: [number, "null"]
          minimum: -1
          maximum: 1
          description: The chance that it is positive, less the chance that it is negative.
    SentimentCounts:
      type: object
      description: Documents by `derived.sentiment`. Those where it is null, and deleted ones, are in none.
      required: [negative, neutral, positive]
      properties:
        negative: {type: integer}
        neutral: {type: integer}
        positive: {type: integer}
    FoundDocument:
      allOf:
        - {$ref: "#/components/schemas/Document"}
        - {type: object}
      required: [score]
      properties:
        score: {type: number, minimum: -1, maximum: 1, description: The cosine with what was searched for.}
    NewDocument:
      description: Its text alone, or an object.
      anyOf: [{type: string}, {$ref: "#/components/schemas/DocumentRecord"}]
    DocumentRecord:
      description: Any key not listed is a field.
      type: object
      properties:
        id: {type: [string, integer], description: Given one if absent.}
        text: {type: [string, "null"]}
        timestamp: {type: [string, number, "null"]}
        counts:
          type: object
          additionalProperties: {type: number, minimum: 0}
        vector:
          type: [array, string]
          description: Numbers, or base64 of little-endian float32.
          items: {type: number}
        fields: {type: object}
    # No `type`, since generators that meet an array beside other media types make code that fails.
    DocumentsBody:
      description: An object with `documents`, or that array alone.
      not: {type: [string, number, boolean, "null"]}
      items: {$ref: "#/components/schemas/NewDocument"}
      required: [documents]
      properties:
        documents:
          type: array
          items: {$ref: "#/components/schemas/NewDocument"}
    Upload:
      type: object
      required: [corpus, received, added, updated, total, skipped, errors, dry_run, input, layout, id_field,
                 text_field, time_field, records_field, sheet, files, fields, warnings]
      properties:
        corpus: {type: string}
        received: {type: integer, description: "Records in the body, the skipped among them."}
        added: {type: integer, description: 0 in a dry run.}
        updated: {type: integer, description: "Records that replaced or updated a document, even one of the same upload."}
        total: {type: integer, description: Documents now in the corpus.}
        skipped: {type: integer}
        errors:
          type: array
          description: Why, for the first 100 that could not be read and the first that could not be applied.
          items: {$ref: "#/components/schemas/Problem"}
        dry_run: {type: boolean}
        input: {type: string, enum: [json, csv, text, xlsx, ods]}
        layout: {type: string}
        id_field: {type: [string, "null"]}
        text_field: {type: [string, "null"]}
        time_field: {type: [string, "null"]}
        records_field: {type: [string, "null"], description: "The JSON list that was read, if it was named or looked for."}
        sheet: {type: [string, "null"], description: The sheet that was read in a workbook.}
        files: {type: integer, description: "How many files were read in a zip archive; 0 for any other body."}
        fields:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {$ref: "#/components/schemas/FieldType"}
        warnings: {$ref: "#/components/schemas/Warnings"}
    Deletion:
      type: object
      required: [corpus, deleted, total]
      properties:
        corpus: {type: string}
        deleted: {type: integer}
        total: {type: integer, description: Documents left.}
    Filter:
      type: object
      description: A document must pass every part.
      additionalProperties: false
      properties:
        from: {type: [string, integer, "null"], description: Inclusive; RFC 3339 or epoch milliseconds.}
        to: {type: [string, integer, "null"], description: Exclusive.}
        q: {type: [string, "null"], description: "A search by words, as in the query option `q`."}
        where:
          type: [object, "null"]
          description: For each field, a value or a list of values. Null matches a missing field.
          additionalProperties:
            type: [string, number, boolean, "null", array]
            minItems: 1
            items: {type: [string, number, boolean, "null"]}
    JobState:
      type: string
      enum: [queued, running, succeeded, failed, cancelled]
    Job:
      type: object
      required: [id, kind, corpus, state, stage, progress, error, estimated_memory, created_at, started_at, ended_at]
      properties:
        id: {type: string}
        kind: {type: string, examples: [model, cut, vectorization, regression, refit, split, encoding]}
        corpus: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        stage: {type: [string, "null"], description: What a running job is doing.}
        progress: {type: number, minimum: 0, maximum: 1}
        model: {type: [string, "null"], description: "What it made, once it has succeeded. Its kind decides the key."}
        vectorization: {type: [string, "null"]}
        regression: {type: [string, "null"]}
        monitor: {type: [string, "null"]}
        encoder: {type: [string, "null"]}
        edit: {type: [string, "null"]}
        error:
          anyOf:
            - {$ref: "#/components/schemas/Problem"}
            - {type: "null"}
        estimated_memory: {type: integer, description: Bytes.}
        created_at: {type: string, format: date-time}
        started_at: {$ref: "#/components/schemas/OptionalTime"}
        ended_at: {$ref: "#/components/schemas/OptionalTime"}
    Figure:
      type: [number, "null"]
    Warnings:
      type: array
      items: {type: string}
    Features:
      type: object
      description: "`GET /v1/algorithms` gives each key's bounds and help."
      additionalProperties: false
      properties:
        source: {enum: [text, counts, vector, fields]}
        fields: {type: array, items: {type: string}}
        tokenizer: {enum: [social, word]}
        language: {type: string}
        stemmer: {enum: [snowball, porter, none]}
        stop_words:
          oneOf:
            - {enum: [auto, none]}
            - {type: array, items: {type: string}}
        ngrams: {type: array, items: {type: integer, minimum: 1, maximum: 5}, minItems: 2, maxItems: 2}
        min_df: {type: number, minimum: 0, maximum: 1}
        max_df: {type: number, minimum: 0, maximum: 1}
        min_docs: {type: integer, minimum: 1}
        max_terms: {type: integer, minimum: 1}
        weighting: {enum: [tfidf, sublinear_tfidf, counts, proportions, binary]}
        standardize: {type: boolean}
        outliers: {enum: [keep, set_aside]}
        svd: {type: integer, minimum: 1, maximum: 1000}
        encoder:
          type: string
          description: >-
            `auto`, `none` or a name from `GET /v1/encoders`. A result's `spec` has the name that was used.
        encode_sample:
          description: How many texts go through the encoder.
          oneOf:
            - {enum: [auto, all]}
            - {type: integer, minimum: 100, maximum: 1000000000}
    MatrixShape:
      type: object
      required: [rows, columns, nonzeros, empty_rows]
      properties:
        rows: {type: integer}
        columns: {type: integer}
        nonzeros: {type: integer, description: The entries stored; all of them for a dense matrix.}
        empty_rows: {type: integer, description: Documents with nothing to go on.}
        encoded: {type: integer, description: "With an encoder, the distinct texts that went through it."}
        encoder_fingerprint: {type: string, description: "With an encoder, that of its files."}
    Stored:
      type: object
      required: [id, corpus, created_at]
      properties:
        id: {type: string}
        corpus: {type: string}
        created_at: {type: string, format: date-time}
    VectorizationRequest:
      type: object
      additionalProperties: false
      properties:
        features: {$ref: "#/components/schemas/Features"}
        filter: {$ref: "#/components/schemas/Filter"}
    Vectorization:
      allOf:
        - {$ref: "#/components/schemas/Stored"}
        - {$ref: "#/components/schemas/MatrixShape"}
      required: [spec, warnings]
      properties:
        spec: {$ref: "#/components/schemas/VectorizationRequest"}
        warnings: {$ref: "#/components/schemas/Warnings"}
    VocabularyTerm:
      type: object
      required: [term, stem, documents, idf]
      properties:
        term: {type: string}
        stem: {type: string}
        documents: {type: integer}
        idf: {type: number}
    MatrixRow:
      type: object
      required: [id]
      properties:
        id: {type: string}
        reason:
          description: Why its row is empty.
          anyOf: [{$ref: "#/components/schemas/Reason"}, {type: string, enum: [deleted]}]
    Algorithm:
      type: object
      required: [name, summary, sources, categorical, takes_k, takes_themes, criteria, default_criterion, params]
      properties:
        name: {type: string}
        summary: {type: string}
        sources: {type: array, items: {type: string}}
        categorical: {type: boolean, description: Takes categorical fields.}
        takes_k: {type: boolean}
        takes_themes: {type: boolean, description: Whether `params` may also hold `themes` and `discover`.}
        criteria: {type: array, items: {type: string}}
        default_criterion: {type: [string, "null"]}
        params: {type: array, items: {$ref: "#/components/schemas/OptionDescription"}}
    Encoder:
      type: object
      required: [name, dimensions, max_tokens, multilingual, fingerprint]
      properties:
        name: {type: string}
        dimensions: {type: integer}
        max_tokens: {type: integer, description: The rest of a longer text is cut off.}
        multilingual: {type: boolean, description: Otherwise it is taken to read only English.}
        fingerprint: {type: string, description: Differs when its files would give other vectors.}
    EmbeddingsRequest:
      type: object
      required: [input]
      additionalProperties: false
      properties:
        input:
          oneOf:
            - {type: string}
            - {type: array, items: {type: string}, minItems: 1, maxItems: 2048}
        model: {type: string, description: An encoder's name. By default the first that is listed.}
        encoding_format: {enum: [float, base64], default: float}
        dimensions: {type: integer, minimum: 1, description: Must be the encoder's own.}
        user: {type: string, description: Ignored.}
    Embeddings:
      type: object
      required: [object, data, model, usage]
      properties:
        object: {type: string, enum: [list]}
        data:
          type: array
          items:
            type: object
            required: [object, index, embedding]
            properties:
              object: {type: string, enum: [embedding]}
              index: {type: integer}
              embedding:
                oneOf:
                  - {type: array, items: {type: number}}
                  - {type: string, description: Little-endian 32-bit floats in base64.}
        model: {type: string}
        usage:
          type: object
          required: [prompt_tokens, total_tokens]
          properties:
            prompt_tokens: {type: integer}
            total_tokens: {type: integer}
    GivenTheme:
      type: object
      description: A list of them may have 10,000 examples, documents and keywords in all.
      required: [label]
      properties:
        label: {type: string, minLength: 1, maxLength: 200}
        examples: {type: array, items: {type: string, minLength: 1, maxLength: 10000}}
        documents: {type: array, items: {type: [string, number]}, description: Ids of documents that belong to it.}
        keywords: {type: array, items: {type: string, minLength: 1, maxLength: 200}}
      additionalProperties: false
    ModelKeys:
      type: object
      properties:
        algorithm:
          enum: [auto, kmeans, spherical_kmeans, kmodes, gmm, agglomerative, divisive, hdbscan, topics, groups]
          default: auto
        k:
          description: At most the setting `max-k`. `hdbscan` and `groups` take none.
          default: auto
          oneOf:
            - {type: integer, minimum: 1}
            - {type: array, items: {type: integer, minimum: 1}, minItems: 1, maxItems: 200}
            - {type: string, enum: [auto]}
        criterion: {enum: [silhouette, bic, aicc, bayes_factor]}
        seed: {type: integer, minimum: 0, default: 0}
        params:
          type: object
          description: "`GET /v1/algorithms` lists them. `auto` also takes `themes` and `discover`."
          properties:
            themes: {type: array, maxItems: 500, items: {$ref: "#/components/schemas/GivenTheme"}}
            discover: {type: boolean, default: true, description: Whether other themes are found beside the given ones.}
            effort: {enum: [normal, least], default: normal, description: "For `kmeans` and `spherical_kmeans`: `least` gives the quickest fit."}
        features: {$ref: "#/components/schemas/Features"}
        filter: {$ref: "#/components/schemas/Filter"}
        vectorization: {type: string, description: Stands for `features` and `filter`.}
        silhouette_sample:
          description: Documents on which silhouettes are measured; 0 for none.
          default: 3000
          oneOf:
            - {type: integer, minimum: 0}
            - {type: string, enum: [all]}
    ModelRequest:
      allOf: [{$ref: "#/components/schemas/ModelKeys"}, {type: object}]
      unevaluatedProperties: false
    ModelFacts:
      type: object
      required: [algorithm, k, criterion, documents, unassigned, spec, features, warnings, timings]
      properties:
        algorithm: {type: string}
        k: {type: integer}
        criterion: {type: [string, "null"], description: "What chose k, if a criterion did."}
        documents: {type: integer}
        unassigned: {type: integer}
        vectorization: {type: [string, "null"]}
        spec: {$ref: "#/components/schemas/ModelRequest"}
        features: {$ref: "#/components/schemas/MatrixShape"}
        warnings: {$ref: "#/components/schemas/Warnings"}
        timings:
          type: object
          description: Seconds by stage.
          additionalProperties: {type: number}
        cut:
          type: object
          description: For a model made by a cut, the `model` that was cut, and where.
    Model:
      allOf:
        - {$ref: "#/components/schemas/Stored"}
        - {$ref: "#/components/schemas/ModelFacts"}
    ClusterRequest:
      allOf: [{$ref: "#/components/schemas/ModelKeys"}, {type: object}]
      required: [documents]
      properties:
        documents: {type: array, minItems: 1, items: {type: [object, string]}}
      unevaluatedProperties: false
    ClusterReply:
      allOf: [{$ref: "#/components/schemas/ModelFacts"}, {type: object}]
      required: [clusters, assignments, metrics]
      properties:
        clusters: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
        skipped: {type: integer, description: "With `on_error=skip`, like `errors`."}
        errors: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        id_field: {type: [string, "null"], description: "As in an upload's reply, like the next two."}
        text_field: {type: [string, "null"]}
        time_field: {type: [string, "null"]}
        assignments: {type: array, items: {$ref: "#/components/schemas/Assignment"}}
        metrics: {$ref: "#/components/schemas/Metrics"}
    Term:
      type: object
      required: [term, stem, weight]
      properties:
        term: {type: string, description: As people write it.}
        stem: {type: string}
        weight: {type: number}
    Example:
      type: object
      required: [id, text, score]
      properties:
        id: {type: string}
        text: {type: [string, "null"], description: "Its first 1,000 characters."}
        counts:
          type: object
          description: The 30 commonest terms of a stored document that has counts and no text.
          additionalProperties: {type: number}
        truncated: {type: boolean, description: "Present, and true, when the document has more."}
        score: {type: number}
    Subtheme:
      type: object
      required: [id, label, size, share, sentiment, terms, examples]
      properties:
        id: {type: integer}
        label: {type: string, description: What tells it from the cluster's other sub-themes.}
        size: {type: integer}
        share: {type: number, description: Of the cluster's documents that pass the filter.}
        sentiment: {$ref: "#/components/schemas/SentimentCounts"}
        terms: {type: array, items: {$ref: "#/components/schemas/Term"}}
        examples: {type: array, items: {$ref: "#/components/schemas/Example"}}
    Cluster:
      type: object
      required: [id, label, size, share, sentiment, terms, examples, within_ss, silhouette, cohesion]
      properties:
        id: {type: integer}
        label: {type: string}
        origin: {enum: [given, found], description: "`given` is one of `params.themes`, and may be empty."}
        size: {type: integer}
        share: {type: number, description: "Of all documents, the unassigned included."}
        sentiment: {$ref: "#/components/schemas/SentimentCounts"}
        terms: {type: array, items: {$ref: "#/components/schemas/Term"}}
        examples: {type: array, items: {$ref: "#/components/schemas/Example"}}
        within_ss: {$ref: "#/components/schemas/Figure"}
        silhouette: {$ref: "#/components/schemas/Figure"}
        cohesion:
          type: [number, "null"]
          minimum: 0
          maximum: 1
          description: >-
            How well its members hold together: under 0.15 is a grab-bag, and from 0.3 it is a real theme. Null for
            fields, a cluster of one, an only cluster, and models made before it was measured.
        coherence: {$ref: "#/components/schemas/Figure"}
        usage: {type: number, description: The mean of its weight over the documents.}
        center:
          type: object
          description: Means of the numeric fields, in their own units; null once all its documents are deleted.
          additionalProperties: {type: [number, "null"]}
        center_sd:
          type: object
          description: The same in standard deviations from the overall mean, when standardised.
          additionalProperties: {type: [number, "null"]}
        modes:
          type: object
          description: The commonest value of each categorical field.
          additionalProperties: {type: [string, "null"]}
    ClusterPatch:
      type: object
      additionalProperties: false
      properties:
        label: {type: [string, "null"], minLength: 1, maxLength: 200, description: Null brings back the model's own.}
    Reason:
      enum: [no_text, no_terms, no_vector, missing_value, noise, poor_fit, outlier]
    Assignment:
      type: object
      required: [id, cluster, score]
      properties:
        id: {type: string}
        cluster: {type: [integer, "null"]}
        label: {type: [string, "null"], description: "From `predict`, or with `include`."}
        score: {type: [number, "null"], minimum: 0, maximum: 1, description: Higher for a more typical member.}
        weights: {type: array, items: {type: number}, description: "By cluster, for `gmm` and `topics`."}
        reason: {$ref: "#/components/schemas/Reason"}
    JoinedAssignment:
      allOf: [{$ref: "#/components/schemas/Assignment"}, {type: object}]
      description: With what `include` asks for.
      properties:
        text: {type: [string, "null"]}
        timestamp: {$ref: "#/components/schemas/OptionalTime"}
        fields: {type: object}
    AssignedDocument:
      allOf:
        - {$ref: "#/components/schemas/Document"}
        - {$ref: "#/components/schemas/Assignment"}
    Silhouette:
      type: object
      required: [id, cluster, silhouette]
      properties:
        id: {type: string}
        cluster: {type: integer}
        silhouette: {type: number, minimum: -1, maximum: 1}
    Figures:
      type: object
      required: [within_ss, between_ss_ratio, silhouette, aicc, bic, log_bayes_factor, dispersion]
      properties:
        within_ss: {$ref: "#/components/schemas/Figure"}
        between_ss_ratio: {$ref: "#/components/schemas/Figure"}
        silhouette: {$ref: "#/components/schemas/Figure"}
        aicc: {$ref: "#/components/schemas/Figure"}
        bic: {$ref: "#/components/schemas/Figure"}
        log_likelihood: {$ref: "#/components/schemas/Figure"}
        log_bayes_factor: {$ref: "#/components/schemas/Figure"}
        dispersion: {$ref: "#/components/schemas/Figure"}
        cost: {$ref: "#/components/schemas/Figure"}
    Trial:
      allOf: [{$ref: "#/components/schemas/Figures"}, {type: object}]
      required: [k, chosen, clusters]
      properties:
        k: {type: integer}
        chosen: {type: boolean}
        merit: {type: [number, "null"], description: "What `k: auto` went by when no criterion was named; higher is better."}
        clusters:
          type: array
          description: Largest first.
          items:
            type: object
            required: [size]
            properties:
              size: {type: integer}
              silhouette:
                type: object
                required: [mean, min, q1, median, q3, max]
                additionalProperties: {$ref: "#/components/schemas/Figure"}
    Metrics:
      allOf: [{$ref: "#/components/schemas/Figures"}, {type: object}]
      required: [k, documents, unassigned, silhouette_sample, coherence, warnings]
      properties:
        k: {type: integer}
        documents: {type: integer}
        unassigned: {type: integer}
        silhouette_sample: {type: integer}
        coherence: {type: [number, "null"], description: Mean NPMI of each cluster's top ten terms.}
        warnings: {$ref: "#/components/schemas/Warnings"}
        compared: {type: integer, description: Documents with both a cluster and a label.}
        nmi: {$ref: "#/components/schemas/Figure"}
        mutual_information: {$ref: "#/components/schemas/Figure"}
        ari: {$ref: "#/components/schemas/Figure"}
        purity: {$ref: "#/components/schemas/Figure"}
        label_entropy: {$ref: "#/components/schemas/Figure"}
        cluster_entropy: {$ref: "#/components/schemas/Figure"}
        contingency:
          type: [object, "null"]
          description: A row of `counts` for each of `clusters`, and a column for each of `labels`.
          required: [clusters, labels, counts]
          properties:
            clusters: {type: array, items: {type: integer}}
            labels: {type: array, items: {type: string}}
            counts: {type: array, items: {type: array, items: {type: integer}}}
    Breakdown:
      type: object
      required: [cluster, label, documents, missing]
      properties:
        cluster: {type: [integer, "null"]}
        label: {type: [string, "null"]}
        documents: {type: integer}
        missing: {type: integer}
        counts: {type: object, additionalProperties: {type: integer}}
        mean: {$ref: "#/components/schemas/Figure"}
        sd: {$ref: "#/components/schemas/Figure"}
        min: {$ref: "#/components/schemas/Figure"}
        max: {$ref: "#/components/schemas/Figure"}
    Dendrogram:
      type: object
      required: [over, merges, leaves, sizes, clusters]
      properties:
        over: {enum: [documents, clusters]}
        merges:
          type: array
          description: Rows of SciPy's linkage matrix.
          items: {type: array, items: {type: number}, minItems: 4, maxItems: 4}
        leaves:
          type: array
          description: Document ids or cluster labels. A leaf of many is named after its first, as in "a +3".
          items: {type: string}
        sizes: {type: array, items: {type: integer}, description: Documents in each leaf.}
        clusters:
          type: array
          description: Each leaf's cluster, or null if it spans several.
          items: {type: [integer, "null"]}
    Point:
      type: object
      required: [id, x, y, cluster]
      properties:
        id: {type: string}
        x: {type: number}
        y: {type: number}
        cluster: {type: [integer, "null"]}
        text: {type: [string, "null"], description: "With `documents=true`, like the next three."}
        timestamp: {$ref: "#/components/schemas/OptionalTime"}
        fields: {type: object}
        derived: {$ref: "#/components/schemas/Derived"}
    CutRequest:
      type: object
      description: Either `k` or `height`.
      additionalProperties: false
      properties:
        k: {type: integer, minimum: 1}
        height: {type: number, minimum: 0}
        over: {enum: [documents, clusters]}
    RegressionRequest:
      type: object
      required: [target]
      additionalProperties: false
      properties:
        target: {type: string, description: The field to explain.}
        positive:
          type: [string, number, boolean, "null"]
          description: The class to explain against the rest. Needed for a text field; `true` for a boolean one.
        seed: {type: [integer, "null"], minimum: 0, maximum: 4294967295, default: 0, description: Picks the folds.}
        baseline: {type: [boolean, "null"], default: true, description: Whether to regress on the raw features too.}
    Regression:
      allOf: [{$ref: "#/components/schemas/Stored"}, {type: object}]
      required: [model, target, positive, seed, family, regressors, documents, missing_target, unassigned, folds,
                 nonzero, r2, oos_r2, intercept, coefficients, baseline, warnings]
      properties:
        model: {type: string}
        target: {type: string}
        positive: {type: [string, "null"], description: "The class, as text."}
        seed: {type: integer}
        family: {type: string, enum: [linear, logistic]}
        regressors: {type: string, enum: [memberships, weights]}
        documents: {type: integer, description: Those that were used.}
        positives: {type: integer, description: "Logistic only: how many of them are in the class."}
        missing_target: {type: integer, description: Left out for lack of the target.}
        unassigned: {type: integer, description: Left out for lack of a cluster or of features.}
        folds: {type: integer}
        nonzero: {type: integer, description: The coefficients that the lasso kept.}
        r2: {type: [number, "null"], description: The share of the deviance that is explained.}
        oos_r2: {type: [number, "null"], description: "The same, cross-validated. It may be negative."}
        intercept: {type: [number, "null"], description: What is predicted for a cluster with no effect.}
        coefficients:
          type: array
          items:
            type: object
            required: [cluster, label, effect]
            properties:
              cluster: {type: integer}
              label: {type: [string, "null"], description: As it was when the regression ran.}
              effect:
                type: [number, "null"]
                description: >-
                  Of being in the cluster or, for a topic, of ten points more of its weight. In the target's
                  units, or in log odds if logistic.
              odds_ratio: {type: [number, "null"], description: "Logistic only: e to the `effect`."}
        baseline:
          type: [object, "null"]
          description: The same regression on the raw features, with the same documents and folds.
          required: [regressors, columns, nonzero, r2, oos_r2]
          properties:
            regressors: {type: string, enum: [term_proportions, fields, vector]}
            columns: {type: integer}
            nonzero: {type: integer}
            r2: {type: [number, "null"]}
            oos_r2: {type: [number, "null"]}
        warnings: {$ref: "#/components/schemas/Warnings"}
    OptionalTime:
      type: [string, "null"]
      format: date-time
    Watch:
      type: object
      description: A saved search. It has a `filter`, a `text` or both.
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string, minLength: 1, description: At most 200 bytes.}
        filter: {$ref: "#/components/schemas/Filter"}
        text: {type: string, description: To search for by meaning.}
        encoder: {type: string, description: "By default, the loaded one that suits `text`."}
        min_score: {type: number, minimum: -1, maximum: 1, description: "The least `score`, as a search gives it. The default depends on the encoder."}
        at_least: {type: integer, minimum: 1, maximum: 1000, default: 1}
        within: {type: string, default: 1h}
    MonitorKeys:
      type: object
      required: [corpus]
      properties:
        corpus: {type: string}
        window: {type: string, default: 7d}
        clock: {enum: [data, wall], default: data}
        watches: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Watch"}}
        model: {$ref: "#/components/schemas/ModelRequest"}
        webhooks: {type: array, maxItems: 16, items: {$ref: "#/components/schemas/Webhook"}}
        refit:
          oneOf:
            - {type: string, enum: [manual]}
            - type: object
              additionalProperties: false
              properties:
                every: {type: string, default: 10m}
                after_documents: {type: integer, minimum: 1, default: 1000}
    MonitorRequest:
      allOf: [{$ref: "#/components/schemas/MonitorKeys"}, {type: object}]
      unevaluatedProperties: false
    Monitor:
      allOf: [{$ref: "#/components/schemas/MonitorKeys"}, {type: object}]
      required: [name, window, clock, model, refit, created_at, state, as_of, earliest, k, documents, unassigned,
        pending, refits, refitted_at, refitting, error, warnings]
      properties:
        name: {type: string}
        created_at: {type: string, format: date-time}
        state: {enum: [waiting, live]}
        as_of: {$ref: "#/components/schemas/OptionalTime"}
        earliest: {$ref: "#/components/schemas/OptionalTime"}
        k: {type: integer, description: Live clusters.}
        documents: {type: integer, description: In the window.}
        unassigned: {type: integer}
        pending: {type: integer, description: Changes to the corpus that are not yet counted.}
        refits: {type: integer}
        refitted_at: {$ref: "#/components/schemas/OptionalTime"}
        refitting: {type: boolean, description: A refit is queued or running.}
        error:
          description: Why the last refit failed, if it did.
          oneOf:
            - {type: "null"}
            - {$ref: "#/components/schemas/Problem"}
        algorithm: {type: string, description: "From here on, of the last refit, as for a model."}
        spec: {$ref: "#/components/schemas/ModelRequest"}
        features: {$ref: "#/components/schemas/MatrixShape"}
        timings: {type: object, additionalProperties: {type: number}}
        warnings: {$ref: "#/components/schemas/Warnings"}
    MonitorCluster:
      allOf: [{$ref: "#/components/schemas/Cluster"}, {type: object}]
      required: [state, muted, merged_into, first_seen, last_seen, trend]
      properties:
        state: {enum: [live, muted, faded, merged]}
        muted: {type: boolean}
        merged_into: {type: [integer, "null"]}
        edit: {type: string, description: "Only in the reply to a merge: the edit's id."}
        first_seen: {$ref: "#/components/schemas/OptionalTime"}
        last_seen: {$ref: "#/components/schemas/OptionalTime"}
        trend:
          type: object
          required: [current, previous, change, current_sentiment, previous_sentiment]
          properties:
            current: {type: integer, description: Documents in the period that ends at `as_of` or `to`.}
            previous: {type: integer}
            change: {type: [number, "null"], description: "(current - previous) / previous; null when previous is 0."}
            current_sentiment: {$ref: "#/components/schemas/SentimentCounts"}
            previous_sentiment: {$ref: "#/components/schemas/SentimentCounts"}
    MonitorClusterList:
      allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
      required: [state, as_of, period, documents, unassigned, muted]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/MonitorCluster"}}
        state: {enum: [waiting, live]}
        as_of: {$ref: "#/components/schemas/OptionalTime"}
        period: {type: string}
        documents: {type: integer}
        unassigned: {type: integer}
        muted: {type: integer, description: Documents in muted clusters.}
    Webhook:
      type: object
      required: [url]
      additionalProperties: false
      properties:
        id: {type: string, description: Send it back to change a webhook's `url` and keep the rest.}
        url:
          type: string
          description: Replies show `/...` in place of all but its host. Sent back like that, it stays as it was.
        events:
          type: array
          description: The types of event that it takes; by default all.
          items: {$ref: "#/components/schemas/EventType"}
        format: {enum: [json, slack], default: json}
        secret:
          type: string
          description: >
            `whsec_` and 24 to 64 bytes in base64. If it is left out, a webhook keeps its own, and a new one is
            given one, which only that reply shows.
        pending: {type: integer, readOnly: true, description: Events that have yet to be delivered.}
        skipped: {type: integer, readOnly: true, description: Events not sent because they were over a day old.}
        failure: {type: [string, "null"], readOnly: true, description: "Why the latest attempt failed, if it did."}
    Delivery:
      type: object
      required: [id, kind, events, state, created_at, attempts, attempted_at, status, failure, due_at]
      properties:
        id: {type: string, description: The message's `webhook-id`.}
        kind: {enum: [event, digest, test]}
        events: {type: array, items: {type: integer}, description: Their ids.}
        state: {enum: [pending, delivered, failed]}
        created_at: {type: string, format: date-time}
        attempts: {type: integer}
        attempted_at: {$ref: "#/components/schemas/OptionalTime"}
        status: {type: [integer, "null"], description: What the receiver answered to the last attempt.}
        failure: {type: [string, "null"], description: Why that attempt failed.}
        due_at: {$ref: "#/components/schemas/OptionalTime"}
    WebhookEvent:
      allOf: [{$ref: "#/components/schemas/Event"}, {type: object}]
      description: In a digest, only the first five have `theme` and `examples`.
      required: [monitor, link]
      properties:
        monitor: {type: string}
        link: {type: string, description: To the dashboard.}
        theme:
          oneOf:
            - {type: "null"}
            - {$ref: "#/components/schemas/MonitorCluster"}
        examples:
          type: array
          maxItems: 3
          items: {type: object, required: [id, text]}
    WebhookMessage:
      type: object
      required: [type, timestamp, data]
      properties:
        type: {type: string, description: "The event's type, `digest` or `test`."}
        timestamp: {type: string, format: date-time, description: "The event's `time`, or when a digest or test was made."}
        data:
          oneOf:
            - {$ref: "#/components/schemas/WebhookEvent"}
            - type: object
              required: [monitor, link]
              additionalProperties: false
              properties:
                monitor: {type: string}
                link: {type: string}
                events: {type: array, items: {$ref: "#/components/schemas/WebhookEvent"}, description: A digest's.}
    MonitorClusterPatch:
      type: object
      additionalProperties: false
      properties:
        label: {type: [string, "null"], minLength: 1, maxLength: 200, description: Null brings back the monitor's own.}
        muted: {type: boolean}
    MergeRequest:
      type: object
      required: [into]
      additionalProperties: false
      properties:
        into: {type: integer, minimum: 0}
    SplitRequest:
      type: object
      additionalProperties: false
      properties:
        k: {type: integer, minimum: 2, maximum: 50, description: "How many parts. By default, as few as the data support."}
    MoveRequest:
      type: object
      required: [ids]
      additionalProperties: false
      properties:
        ids: {type: array, minItems: 1, maxItems: 1000, items: {type: [string, number]}}
    Move:
      type: object
      required: [edit, cluster, count]
      properties:
        edit: {type: string, description: The edit's id.}
        cluster: {type: [integer, "null"]}
        count: {type: integer, description: Documents moved.}
    Edit:
      type: object
      required: [id, type, cluster, label, related, count, created_at]
      properties:
        id: {type: string}
        type: {enum: [merge, split, move]}
        cluster:
          type: [integer, "null"]
          description: The one that was merged away, split or moved to; null for a move to `unassigned`.
        label: {type: [string, "null"], description: That cluster's label now.}
        related: {type: array, items: {type: integer}, description: "The cluster that it was merged into, or its new parts."}
        count: {type: integer, description: Documents that changed cluster.}
        created_at: {type: string, format: date-time}
    EventType: {enum: [emerged, spike, merged, split, faded, watch, negative]}
    Event:
      type: object
      required: [id, type, cluster, label, related, time, count, expected, period, detected_at, watch]
      properties:
        id: {type: integer}
        type: {$ref: "#/components/schemas/EventType"}
        cluster: {type: [integer, "null"], description: "The one that is new, spiked, was merged away or faded. A watch has none."}
        label: {type: [string, "null"], description: That cluster's label now.}
        related:
          type: array
          description: The cluster that it was merged into, or split from.
          items: {type: integer}
        time: {type: string, format: date-time, description: "When it happened, on the monitor's clock."}
        count: {type: integer, description: "Its documents in `period`, or else in the window; for one that faded, ever."}
        expected: {type: [number, "null"], description: What the cluster's past gives for `period`.}
        period: {type: [string, "null"], description: "It ends at `time`, which it includes."}
        detected_at: {type: [string, "null"], format: date-time, description: The monitor's clock when it was raised. Null if that was before version 0.4.}
        watch: {type: [string, "null"], description: The name of the watch that raised it.}
    ReportCounts:
      type: object
      required: [documents, sentiment, negative_share]
      properties:
        documents: {type: integer}
        sentiment: {$ref: "#/components/schemas/SentimentCounts", description: By the report's `sentiment_field`.}
        negative_share: {type: [number, "null"], description: Of those that have a sentiment.}
    ReportComparison:
      allOf: [{$ref: "#/components/schemas/ReportCounts"}, {type: object}]
      required: [previous, change, negative_change]
      properties:
        previous:
          description: Null if the documents do not go back through the period before.
          oneOf: [{$ref: "#/components/schemas/ReportCounts"}, {type: "null"}]
        change: {type: [number, "null"], description: "In documents: 0.5 is half as many again. Null if there were none."}
        negative_change: {type: [number, "null"], description: The same for negative documents.}
    ReportTheme:
      allOf: [{$ref: "#/components/schemas/ReportComparison"}, {type: object}]
      required: [cluster, label, share, timeline, quotes, groups]
      properties:
        cluster: {type: integer}
        label: {type: string}
        share: {type: number, description: Of the period's documents.}
        timeline: {type: array, items: {type: integer}, description: Its documents in each bucket of the report's `timeline`.}
        quotes:
          type: array
          maxItems: 3
          items:
            type: object
            required: [id, text, timestamp, sentiment]
            properties:
              id: {type: string}
              text: {type: string, description: "Its first 1,000 characters."}
              truncated: {type: boolean}
              timestamp: {type: string, format: date-time}
              sentiment: {enum: [negative, neutral, positive, null]}
        groups:
          type: array
          description: In the order of the report's `groups`.
          items:
            allOf: [{$ref: "#/components/schemas/ReportGroup"}, {type: object}]
            required: [rate]
            properties:
              rate: {type: number, description: The share of the group's documents that are in this theme.}
    ReportGroup:
      allOf: [{$ref: "#/components/schemas/ReportCounts"}, {type: object}]
      required: [value]
      properties:
        value: {type: [string, "null"], description: Null for documents without the field.}
    Report:
      description: Muted clusters are in none of its counts.
      allOf: [{$ref: "#/components/schemas/ReportComparison"}, {type: object}]
      required: [corpus, from, to, previous_from, tz, sentiment_field, summary, timeline, highlights, themes, other_themes,
        unassigned, by, groups, other_groups]
      properties:
        corpus: {type: string}
        from: {$ref: "#/components/schemas/OptionalTime"}
        to: {$ref: "#/components/schemas/OptionalTime"}
        previous_from: {$ref: "#/components/schemas/OptionalTime", description: The period before ends at `from`.}
        tz: {type: string}
        sentiment_field: {type: string}
        summary: {type: string, description: A few sentences in English.}
        timeline:
          type: array
          description: At most 200 buckets, over both periods.
          items:
            allOf: [{$ref: "#/components/schemas/ReportCounts"}, {type: object}]
            required: [time, end]
            properties:
              time: {type: string, format: date-time}
              end: {type: string, format: date-time}
        highlights:
          type: array
          description: Themes that were new, spiked or turned negative; the most surprising first.
          items:
            type: object
            required: [type, cluster, label, from, to, count, expected]
            properties:
              type: {enum: [new, spike, negative]}
              cluster: {type: integer}
              label: {type: string}
              from: {type: string, format: date-time}
              to: {type: string, format: date-time}
              count: {type: integer, description: "Its documents in that time; for `negative`, the negative ones."}
              expected: {type: number}
        themes: {type: array, items: {$ref: "#/components/schemas/ReportTheme"}, description: Most negative documents first.}
        other_themes: {$ref: "#/components/schemas/ReportComparison", description: "All that are not listed, together."}
        unassigned: {$ref: "#/components/schemas/ReportComparison"}
        by: {type: [string, "null"]}
        groups: {type: array, items: {$ref: "#/components/schemas/ReportGroup"}, description: Largest first.}
        other_groups: {type: integer, description: How many smaller ones are left out.}
    TimelineRow:
      type: object
      description: With `layout=wide`, `time` and a count under each `name` of `columns`.
      required: [time]
      properties:
        time: {type: string, format: date-time, description: The bucket's start.}
        end: {type: string, format: date-time}
        cluster: {type: [integer, "null"]}
        label: {type: [string, "null"], description: "The cluster's `name` in `columns`."}
        count: {type: integer}
    Timeline:
      allOf: [{$ref: "#/components/schemas/Page"}, {type: object}]
      required: [interval, stride, tz, from, to, documents, columns]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/TimelineRow"}}
        interval: {enum: [minute, hour, day, week, month]}
        stride: {type: integer, description: Intervals in a bucket; 1 unless the default interval would pass a limit.}
        tz: {type: string}
        from: {$ref: "#/components/schemas/OptionalTime"}
        to: {$ref: "#/components/schemas/OptionalTime"}
        documents: {type: integer, description: The sum of the counts on all pages.}
        columns:
          type: array
          description: The clusters in each bucket, in order; the unassigned come last.
          items:
            type: object
            required: [cluster, name]
            properties:
              cluster: {type: [integer, "null"]}
              name: {type: string, description: "Its label, with its id if that alone would be ambiguous."}
  requestBodies:
    Documents:
      required: true
      description: JSON, NDJSON, a table, a workbook or lines of text; as it is, compressed, or in a zip archive.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/DocumentsBody"}
        application/octet-stream:
          schema: {type: string, format: binary}
        application/x-ndjson:
          schema: {type: string}
        text/csv:
          schema: {type: string}
        text/plain:
          schema: {type: string}
        multipart/form-data:
          schema:
            type: object
            properties:
              file: {type: string, format: binary, contentMediaType: application/octet-stream}
