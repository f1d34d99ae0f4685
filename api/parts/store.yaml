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
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: {$ref: "#/components/schemas/Corpus"}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}:
    get:
      operationId: getCorpus
      summary: What a corpus holds
      tags: [Corpora]
      parameters:
        - {$ref: "#/components/parameters/CorpusName"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The corpus.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Corpus"}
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
        - {$ref: "#/components/parameters/CorpusName"}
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
        "200":
          description: The corpus.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Corpus"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteCorpus
      summary: Delete a corpus and all that was made from it
      description: |
        Cancels its jobs. Refused with 409 while a monitor uses it.
      tags: [Corpora]
      parameters:
        - {$ref: "#/components/parameters/CorpusName"}
      responses:
        "204":
          description: Deleted.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/documents:
    post:
      operationId: uploadDocuments
      summary: Add or replace documents
      description: |
        Makes the corpus if need be. All or nothing, and durable once answered. The same id again replaces
        the document.
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/CorpusName"}
        - {$ref: "#/components/parameters/IdField"}
        - {$ref: "#/components/parameters/TextField"}
        - {$ref: "#/components/parameters/TimeField"}
        - {$ref: "#/components/parameters/OnError"}
        - {$ref: "#/components/parameters/Input"}
        - {$ref: "#/components/parameters/Layout"}
        - {$ref: "#/components/parameters/Charset"}
        - {$ref: "#/components/parameters/UploadZone"}
        - {$ref: "#/components/parameters/DateOrder"}
        - {$ref: "#/components/parameters/Epoch"}
        - {$ref: "#/components/parameters/Delimiter"}
        - {$ref: "#/components/parameters/Quotes"}
        - {$ref: "#/components/parameters/Decimal"}
        - {$ref: "#/components/parameters/HeaderRow"}
        - {$ref: "#/components/parameters/AsText"}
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
        - {$ref: "#/components/parameters/CorpusName"}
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
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: {$ref: "#/components/schemas/Document"}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
        - {$ref: "#/components/parameters/CorpusName"}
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
  /v1/corpora/{name}/documents/{id}:
    get:
      operationId: getDocument
      summary: One document
      tags: [Documents]
      parameters:
        - {$ref: "#/components/parameters/CorpusName"}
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
        - {$ref: "#/components/parameters/CorpusName"}
        - {$ref: "#/components/parameters/DocumentId"}
      responses:
        "204":
          description: Deleted.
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
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items: {$ref: "#/components/schemas/Job"}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/jobs/{id}:
    get:
      operationId: getJob
      summary: One job
      tags: [Jobs]
      parameters:
        - {$ref: "#/components/parameters/JobId"}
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
        - {$ref: "#/components/parameters/JobId"}
      responses:
        "204":
          description: Deleted.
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
        - {$ref: "#/components/parameters/JobId"}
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
components:
  parameters:
    CorpusName:
      name: name
      in: path
      required: true
      schema: {type: string, pattern: "^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}$"}
    DocumentId:
      name: id
      in: path
      required: true
      description: Percent-encoded.
      schema: {type: string}
    JobId:
      name: id
      in: path
      required: true
      schema: {type: string}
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
      description: The column or key with the text, or `none`.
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
      schema: {type: string, enum: [fail, skip]}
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
      schema: {type: string, enum: [double, none]}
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
  requestBodies:
    Documents:
      required: true
      description: JSON, NDJSON, a table or lines of text, gzipped or not.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/DocumentsBody"}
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
              file: {type: string, contentMediaType: application/octet-stream}
  responses:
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
  schemas:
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
      required: [id, text, timestamp, fields]
      properties:
        id: {type: string}
        text: {type: [string, "null"]}
        timestamp: {type: [string, "null"], format: date-time}
        fields: {type: object}
        counts:
          type: object
          additionalProperties: {type: number}
        vector:
          type: array
          items: {type: number}
    NewDocument:
      description: Its text alone, or an object in which any key not listed is a field.
      type: [string, object]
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
    DocumentsBody:
      anyOf:
        - type: array
          items: {$ref: "#/components/schemas/NewDocument"}
        - type: object
          required: [documents]
          properties:
            documents:
              type: array
              items: {$ref: "#/components/schemas/NewDocument"}
    Upload:
      type: object
      required: [corpus, received, added, updated, total, skipped, errors, dry_run, input, layout, id_field,
                 text_field, time_field, fields, warnings]
      properties:
        corpus: {type: string}
        received: {type: integer, description: "Records in the body, the skipped among them."}
        added: {type: integer, description: 0 in a dry run.}
        updated: {type: integer, description: "Records that replaced a document, even one of the same upload."}
        total: {type: integer, description: Documents now in the corpus.}
        skipped: {type: integer}
        errors:
          type: array
          description: Why, for the first 100 that were skipped.
          items: {$ref: "#/components/schemas/Problem"}
        dry_run: {type: boolean}
        input: {type: string, enum: [json, csv, text]}
        layout: {type: string}
        id_field: {type: [string, "null"]}
        text_field: {type: [string, "null"]}
        time_field: {type: [string, "null"]}
        fields:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {$ref: "#/components/schemas/FieldType"}
        warnings:
          type: array
          items: {type: string}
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
        q: {type: [string, "null"], description: Words that the text must all have.}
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
        kind: {type: string}
        corpus: {type: string}
        state: {$ref: "#/components/schemas/JobState"}
        stage: {type: [string, "null"], description: What a running job is doing.}
        progress: {type: number, minimum: 0, maximum: 1}
        model: {type: [string, "null"], description: "What it made, once it has succeeded. Its kind decides the key."}
        vectorization: {type: [string, "null"]}
        regression: {type: [string, "null"]}
        monitor: {type: [string, "null"]}
        error:
          anyOf:
            - {$ref: "#/components/schemas/Problem"}
            - {type: "null"}
        estimated_memory: {type: integer, description: Bytes.}
        created_at: {type: string, format: date-time}
        started_at: {type: [string, "null"], format: date-time}
        ended_at: {type: [string, "null"], format: date-time}
