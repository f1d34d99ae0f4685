paths:
  /v1/corpora/{name}/vectorizations:
    post:
      operationId: createVectorization
      summary: Turn documents into a matrix and keep it
      tags: [Vectorizations]
      parameters:
        - {$ref: "#/components/parameters/CorpusName"}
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
        - {$ref: "#/components/parameters/CorpusName"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Vectorization"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Vectorization"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: In the order of the matrix's columns.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/VocabularyTerm"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: In the order of the matrix's rows.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/MatrixRow"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Algorithm"}}
                  next: {$ref: "#/components/schemas/Next"}
                  features: {type: array, items: {$ref: "#/components/schemas/OptionDescription"}}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: It and its parameters.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Algorithm"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/cluster:
    post:
      operationId: cluster
      summary: Cluster documents in one call, storing nothing
      description: >
        Takes the query options of an upload. A document without an id is known by its place, from 0.
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/IdField"}
        - {$ref: "#/components/parameters/TextField"}
        - {$ref: "#/components/parameters/TimeField"}
        - {$ref: "#/components/parameters/OnError"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ClusterRequest"}
      responses:
        "200":
          description: The clusters and each document's assignment.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ClusterReply"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/corpora/{name}/models:
    post:
      operationId: createModel
      summary: Cluster a corpus
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/CorpusName"}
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
        - {$ref: "#/components/parameters/CorpusName"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Model"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Model"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      tags: [Models]
      parameters:
        - {$ref: "#/components/parameters/Id"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
      responses:
        "200":
          description: Largest first; 1,000 to a page.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
                  next: {$ref: "#/components/schemas/Next"}
                  unassigned: {type: integer}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: The cluster.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Cluster"}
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
        "200":
          description: The cluster.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Cluster"}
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
      responses:
        "200":
          description: Heaviest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Term"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
      responses:
        "200":
          description: As they are in the corpus now.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/AssignedDocument"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
      responses:
        "200":
          description: In order of arrival.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Assignment"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: Euclidean, in the space that was clustered.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Silhouette"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: By k.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Trial"}}
                  next: {$ref: "#/components/schemas/Next"}
                  criterion: {type: [string, "null"]}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: Over the assigned documents.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Metrics"}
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
      responses:
        "200":
          description: The unassigned come last, as cluster null.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Breakdown"}}
                  next: {$ref: "#/components/schemas/Next"}
                  field: {type: string}
                  type: {enum: [categorical, numeric]}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: A linkage matrix, or Newick text.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Dendrogram"}
            text/plain: {}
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
      responses:
        "200":
          description: The sampled documents that have a place; one page by default.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Point"}}
                  next: {$ref: "#/components/schemas/Next"}
                  method: {enum: [pca, neighbours, fields]}
                  sample: {type: integer}
                  documents: {type: integer}
            text/csv: {}
            application/x-ndjson: {}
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
        - {$ref: "#/components/parameters/Format"}
      requestBody: {$ref: "#/components/requestBodies/Documents"}
      responses:
        "200":
          description: In the order sent.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Assignment"}}
                  next: {$ref: "#/components/schemas/Next"}
            text/csv: {}
            application/x-ndjson: {}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
components:
  parameters:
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
    LabelField:
      name: label_field
      in: query
      description: A field of known classes to compare the clusters with.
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
  schemas:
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
        ngrams: {type: array, items: {type: integer, minimum: 1}, minItems: 2, maxItems: 2}
        min_df: {type: number, minimum: 0, maximum: 1}
        max_df: {type: number, minimum: 0, maximum: 1}
        min_docs: {type: integer, minimum: 0}
        max_terms: {type: integer, minimum: 1}
        weighting: {enum: [tfidf, sublinear_tfidf, counts, proportions, binary]}
        standardize: {type: boolean}
        svd: {type: integer, minimum: 0}
    MatrixShape:
      type: object
      required: [rows, columns, nonzeros, empty_rows]
      properties:
        rows: {type: integer}
        columns: {type: integer}
        nonzeros: {type: integer, description: The entries stored; all of them for a dense matrix.}
        empty_rows: {type: integer, description: Documents with nothing to go on.}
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
        reason: {$ref: "#/components/schemas/Reason"}
    Algorithm:
      type: object
      required: [name, summary, sources, categorical, takes_k, criteria, default_criterion, params]
      properties:
        name: {type: string}
        summary: {type: string}
        sources: {type: array, items: {type: string}}
        categorical: {type: boolean, description: Takes categorical fields.}
        takes_k: {type: boolean}
        criteria: {type: array, items: {type: string}}
        default_criterion: {type: [string, "null"]}
        params: {type: array, items: {$ref: "#/components/schemas/OptionDescription"}}
    ModelKeys:
      type: object
      properties:
        algorithm:
          enum: [auto, kmeans, spherical_kmeans, kmodes, gmm, agglomerative, divisive, hdbscan, topics, groups]
          default: auto
        k:
          default: auto
          oneOf:
            - {type: integer, minimum: 1}
            - {type: array, items: {type: integer, minimum: 1}, minItems: 1, maxItems: 200}
            - {const: auto}
        criterion: {enum: [silhouette, bic, aicc, bayes_factor]}
        seed: {type: integer, minimum: 0, default: 0}
        params: {type: object, description: "`GET /v1/algorithms` lists them."}
        features: {$ref: "#/components/schemas/Features"}
        filter: {$ref: "#/components/schemas/Filter"}
        vectorization: {type: string, description: Stands for `features` and `filter`.}
        silhouette_sample:
          default: 3000
          oneOf:
            - {type: integer, minimum: 0}
            - {const: all}
    ModelRequest:
      allOf:
        - {$ref: "#/components/schemas/ModelKeys"}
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
      allOf:
        - {$ref: "#/components/schemas/ModelKeys"}
      required: [documents]
      properties:
        documents: {type: array, minItems: 1, items: {type: [object, string]}}
      unevaluatedProperties: false
    ClusterReply:
      allOf:
        - {$ref: "#/components/schemas/ModelFacts"}
      required: [clusters, assignments, metrics]
      properties:
        clusters: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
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
        text: {type: [string, "null"]}
        score: {type: number}
    Cluster:
      type: object
      required: [id, label, size, share, terms, examples, within_ss, silhouette]
      properties:
        id: {type: integer}
        label: {type: string}
        size: {type: integer}
        share: {type: number, description: "Of all documents, the unassigned included."}
        terms: {type: array, items: {$ref: "#/components/schemas/Term"}}
        examples: {type: array, items: {$ref: "#/components/schemas/Example"}}
        within_ss: {$ref: "#/components/schemas/Figure"}
        silhouette: {$ref: "#/components/schemas/Figure"}
        coherence: {$ref: "#/components/schemas/Figure"}
        usage: {type: number, description: The mean of its weight over the documents.}
        center:
          type: object
          description: Means of the numeric fields, in their own units.
          additionalProperties: {type: number}
        center_sd:
          type: object
          description: The same in standard deviations from the overall mean, when standardised.
          additionalProperties: {type: number}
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
      enum: [no_text, no_terms, no_vector, missing_value, noise, poor_fit]
    Assignment:
      type: object
      required: [id, cluster, score]
      properties:
        id: {type: string}
        cluster: {type: [integer, "null"]}
        label: {type: string, description: From `predict` only.}
        score: {type: [number, "null"], minimum: 0, maximum: 1, description: Higher for a more typical member.}
        weights: {type: array, items: {type: number}, description: "By cluster, for `gmm` and `topics`."}
        reason: {$ref: "#/components/schemas/Reason"}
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
      allOf:
        - {$ref: "#/components/schemas/Figures"}
      required: [k, chosen, clusters]
      properties:
        k: {type: integer}
        chosen: {type: boolean}
        merit: {type: [number, "null"], description: What `auto` went by; higher is better.}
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
      allOf:
        - {$ref: "#/components/schemas/Figures"}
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
    CutRequest:
      type: object
      description: Either `k` or `height`.
      additionalProperties: false
      properties:
        k: {type: integer, minimum: 1}
        height: {type: number, minimum: 0}
        over: {enum: [documents, clusters]}
