paths:
  /v1/models/{id}/regressions:
    parameters:
      - {name: id, in: path, required: true, description: The model's id., schema: {type: string}}
    post:
      operationId: startRegression
      tags: [Regressions]
      summary: Regress a field on the model's clusters
      description: >-
        A lasso path, chosen by AICc, on cluster memberships or topic weights: linear for a number, logistic for
        one class against the rest. The job names its `regression`.
      parameters:
        - $ref: "#/components/parameters/Wait"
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
      tags: [Regressions]
      summary: List the model's regressions, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Format"
      responses:
        "200": {$ref: "#/components/responses/Regressions"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/regressions:
    get:
      operationId: listRegressions
      tags: [Regressions]
      summary: List all regressions, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Format"
      responses:
        "200": {$ref: "#/components/responses/Regressions"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/regressions/{id}:
    parameters:
      - {name: id, in: path, required: true, description: The regression's id., schema: {type: string}}
    get:
      operationId: getRegression
      tags: [Regressions]
      summary: Read a regression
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
      tags: [Regressions]
      summary: Delete a regression
      responses:
        "204": {description: Deleted.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
components:
  responses:
    Regressions:
      description: A page of regressions.
      content:
        application/json:
          schema:
            type: object
            required: [items, next]
            properties:
              items:
                type: array
                items: {$ref: "#/components/schemas/Regression"}
              next: {$ref: "#/components/schemas/Next"}
        text/csv:
          schema: {type: string}
        application/x-ndjson:
          schema: {type: string}
  schemas:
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
      type: object
      required: [id, corpus, created_at, model, target, positive, seed, family, regressors, documents,
                 missing_target, unassigned, folds, nonzero, r2, oos_r2, intercept, coefficients, baseline, warnings]
      properties:
        id: {type: string}
        corpus: {type: string}
        created_at: {type: string, format: date-time}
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
        warnings:
          type: array
          items: {type: string}
