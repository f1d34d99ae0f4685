paths:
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
      responses:
        "200":
          description: Zero-filled; 10,000 rows to a page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Timeline"}
            text/csv: {}
            application/x-ndjson: {}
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
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MonitorList"}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}:
    put:
      operationId: putMonitor
      summary: Make a monitor, or change its settings
      description: >
        Makes the corpus if need be. A monitor keeps its clusters when its settings change, and cannot change corpus.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MonitorRequest"}
      responses:
        "200":
          description: Changed, or as it was.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Monitor"}
        "201":
          description: Made.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Monitor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getMonitor
      summary: A monitor
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Its settings and state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Monitor"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteMonitor
      summary: Delete a monitor and its history; the corpus stays
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
        - {$ref: "#/components/parameters/MonitorName"}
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
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/clusters/{c}:
    get:
      operationId: getMonitorCluster
      summary: A cluster, in any state
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
        - {$ref: "#/components/parameters/ClusterId"}
        - {$ref: "#/components/parameters/Period"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Q"}
        - {$ref: "#/components/parameters/Where"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: The cluster.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MonitorCluster"}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: editMonitorCluster
      summary: Name or mute a cluster
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
        - {$ref: "#/components/parameters/ClusterId"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MonitorClusterPatch"}
      responses:
        "200":
          description: The cluster.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MonitorCluster"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/merge:
    post:
      operationId: mergeMonitorCluster
      summary: Merge a cluster into another, for good
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
        - {$ref: "#/components/parameters/ClusterId"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MergeRequest"}
      responses:
        "200":
          description: The cluster that was merged away.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MonitorCluster"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/events:
    get:
      operationId: listMonitorEvents
      summary: What has happened to its clusters
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
        - {$ref: "#/components/parameters/Since"}
        - {$ref: "#/components/parameters/EventOrder"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Format"}
        - {$ref: "#/components/parameters/Wait"}
      responses:
        "200":
          description: Oldest first, unless `order` says otherwise.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventList"}
            text/csv: {}
            application/x-ndjson: {}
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
        - {$ref: "#/components/parameters/MonitorName"}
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
        "200":
          description: Zero-filled; 10,000 rows to a page.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Timeline"}
            text/csv: {}
            application/x-ndjson: {}
        "304": {$ref: "#/components/responses/NotModified"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/monitors/{name}/clusters/{c}/terms:
    get:
      operationId: listMonitorTerms
      summary: A cluster's terms
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/clusters/{c}/documents:
    get:
      operationId: listMonitorClusterDocuments
      summary: A cluster's documents
      description: >
        `c` may be `unassigned`.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/assignments:
    get:
      operationId: listMonitorAssignments
      summary: Each document's cluster
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/silhouettes:
    get:
      operationId: listMonitorSilhouettes
      summary: Silhouettes of the sampled documents
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/selection:
    get:
      operationId: listMonitorSelection
      summary: Each k that was tried
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/metrics:
    get:
      operationId: getMonitorMetrics
      summary: How good the clusters are
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/breakdown:
    get:
      operationId: listMonitorBreakdown
      summary: A field, cluster by cluster
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/dendrogram:
    get:
      operationId: getMonitorDendrogram
      summary: Its hierarchy
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/projection:
    get:
      operationId: listMonitorProjection
      summary: A two-dimensional map of a sample
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
  /v1/monitors/{name}/predict:
    post:
      operationId: monitorPredict
      summary: Assign new documents, storing nothing
      description: >
        Takes the bodies and query options of an upload. A document without an id is known by its place, from 0.
      tags: [Monitors]
      parameters:
        - {$ref: "#/components/parameters/MonitorName"}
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
    MonitorName: {name: name, in: path, required: true, schema: {type: string}}
    Interval:
      name: interval
      in: query
      description: Calendar buckets; weeks begin on Monday. By default the finest that gives at most 200.
      schema: {type: string, enum: [minute, hour, day, week, month]}
    Zone:
      name: tz
      in: query
      description: The time zone of the calendar, such as `America/New_York` or `+05:30`.
      schema: {type: string, default: UTC}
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
        The length of a trend's two periods, such as `1h`. By default from `from` to `to` if `from` is given,
        else a day, or half the window if that is less.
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
  schemas:
    OptionalTime:
      type: [string, "null"]
      format: date-time
    MonitorKeys:
      type: object
      required: [corpus]
      properties:
        corpus: {type: string}
        window: {type: string, default: 7d}
        clock: {enum: [data, wall], default: data}
        model: {$ref: "#/components/schemas/ModelRequest"}
        refit:
          oneOf:
            - {const: manual}
            - type: object
              additionalProperties: false
              properties:
                every: {type: string, default: 10m}
                after_documents: {type: integer, minimum: 1, default: 1000}
    MonitorRequest:
      allOf:
        - {$ref: "#/components/schemas/MonitorKeys"}
      unevaluatedProperties: false
    Monitor:
      allOf:
        - {$ref: "#/components/schemas/MonitorKeys"}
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
    MonitorList:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Monitor"}}
        next: {$ref: "#/components/schemas/Next"}
    MonitorCluster:
      allOf:
        - {$ref: "#/components/schemas/Cluster"}
      required: [state, muted, merged_into, first_seen, last_seen, trend]
      properties:
        state: {enum: [live, muted, faded, merged]}
        muted: {type: boolean}
        merged_into: {type: [integer, "null"]}
        first_seen: {$ref: "#/components/schemas/OptionalTime"}
        last_seen: {$ref: "#/components/schemas/OptionalTime"}
        trend:
          type: object
          required: [current, previous, change]
          properties:
            current: {type: integer, description: Documents in the period that ends at `as_of` or `to`.}
            previous: {type: integer}
            change: {type: [number, "null"], description: "(current - previous) / previous; null when previous is 0."}
    MonitorClusterList:
      type: object
      required: [items, next, state, as_of, period, documents, unassigned, muted]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/MonitorCluster"}}
        next: {$ref: "#/components/schemas/Next"}
        state: {enum: [waiting, live]}
        as_of: {$ref: "#/components/schemas/OptionalTime"}
        period: {type: string}
        documents: {type: integer}
        unassigned: {type: integer}
        muted: {type: integer, description: Documents in muted clusters.}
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
    Event:
      type: object
      required: [id, type, cluster, label, related, time, count, expected, period]
      properties:
        id: {type: integer}
        type: {enum: [emerged, spike, merged, split, faded]}
        cluster: {type: integer, description: "The one that is new, spiked, was merged away or faded."}
        label: {type: string, description: That cluster's label now.}
        related:
          type: array
          description: The cluster that it was merged into, or split from.
          items: {type: integer}
        time: {type: string, format: date-time, description: On the monitor's clock.}
        count: {type: integer, description: "Its documents in the window; for a spike, in `period`; for one that faded, ever."}
        expected: {type: [number, "null"], description: What its baseline gives for a spike's period.}
        period: {type: [string, "null"], description: A spike's; it ends at `time`.}
    EventList:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {$ref: "#/components/schemas/Next"}
    TimelineRow:
      type: object
      description: With `layout=wide`, `time` and a count under each `name` of `columns`.
      required: [time]
      properties:
        time: {type: string, format: date-time, description: The bucket's start.}
        end: {type: string, format: date-time}
        cluster: {type: [integer, "null"]}
        label: {type: [string, "null"]}
        count: {type: integer}
    Timeline:
      type: object
      required: [items, next, interval, tz, from, to, documents, columns]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/TimelineRow"}}
        next: {$ref: "#/components/schemas/Next"}
        interval: {enum: [minute, hour, day, week, month]}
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
