openapi: 3.1.0
info:
  title: Kindred
  version: 0.1.0
  description: |
    Upload documents, cluster them and read the clusters.

    - An error is `application/problem+json` with a stable `code`. An unknown option is an error.
    - A list is `{"items": [...], "next": cursor or null}`. `format=csv` or `format=ndjson` gives all of it.
    - Every GET carries an `ETag`, answers `304` to `If-None-Match`, and also answers HEAD. With
      `If-None-Match`, `wait` holds the read until its reply changes.
    - Times go out as RFC 3339 in UTC. A figure that is undefined is `null`.
    - Every reply names its line of the log in `X-Request-Id`.
security:
  - key: []
  - {}
paths:
  /:
    get:
      operationId: getDashboard
      summary: The dashboard
      tags: [Daemon]
      security: []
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
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status, version]
                properties:
                  status: {const: ok}
                  version: {type: string}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getDaemonMetrics
      summary: Counters for Prometheus
      tags: [Daemon]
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
      responses:
        "200":
          description: An OpenAPI 3.1 document.
          content:
            application/yaml: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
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
      description: Only documents whose text has all these words.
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
  responses:
    NotModified:
      description: The reply still has the `ETag` given in `If-None-Match`.
    Problem:
      description: What was wrong. A 429 or 503 has a `Retry-After`.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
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
    Next:
      type: [string, "null"]
      description: The `cursor` of the next page, or null on the last.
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
