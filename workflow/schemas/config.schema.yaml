$schema: https://json-schema.org/draft/2020-12/schema
description: A tragap sweep. docs/config.md explains each key.

# Shared parts are YAML anchors, so that the schema loads as one plain tree.
$defs:
  text: &text {type: string, minLength: 1}
  texts: &texts {type: array, minItems: 1, items: *text}
  path_or_false: &path_or_false {type: [string, boolean], minLength: 1, not: {const: true}}
  missing_frames: &missing_frames {enum: [error, empty]}
  sizes: &sizes {type: array, minItems: 1, maxItems: 3, items: {type: number, exclusiveMinimum: 0}}
  reference: &reference {type: string, pattern: "^.+:[^:/\\\\]+$"}
  reading_keys: &reading_keys
    missing_frames: *missing_frames
    pixel_size: *sizes
    columns: {type: object, additionalProperties: {type: [string, "null"]}}
    first_frame: {type: integer, minimum: 0}
  source_keys: &source_keys
    <<: *reading_keys
    path: *text
    segmentation: *text
    lineage: *text
  source: &source
    type: [string, object]
    minLength: 1
    required: [path]
    additionalProperties: false
    properties: *source_keys
  program_keys: &program_keys
    <<: *reading_keys
    command: *text
    params: {type: object}
    settings: {type: array, minItems: 1, items: {type: object}}
    python: *text
    conda: *text
    depends: *texts
    threads: {type: integer, minimum: 1}
    timeout: {type: number, exclusiveMinimum: 0}
    memory_mb: {type: number, exclusiveMinimum: 0}
    runs_per_job: {type: integer, minimum: 1}
    resources:
      type: object
      propertyNames: {pattern: "^[A-Za-z][A-Za-z0-9_]*$"}
      additionalProperties: {type: [integer, string]}

type: object
required: [datasets]
additionalProperties: false
properties:
  output: {<<: *text, default: results}
  thresholds:
    type: array
    minItems: 1
    items: {type: number, minimum: 0, maximum: 1}
    default: [0.05, 0.1, 0.2, 0.3, 0.5]
  reaches: {type: array, minItems: 1, items: {type: number, exclusiveMinimum: 0}, default: [0.25, 0.5, 1, 2]}
  convention: {enum: [ctc, spacr], default: ctc}
  weights:
    type: object
    additionalProperties: false
    properties:
      ns: &weight {type: number, minimum: 0}
      fn: {type: number, exclusiveMinimum: 0}
      fp: *weight
      ed: *weight
      ea: *weight
      ec: *weight
    default: {}
  metrics: {type: array, items: *text, default: [all]}
  margin: {type: number, minimum: 0, maximum: 1, default: 0.001}
  rank_by: {<<: *text, default: tra}
  baseline: *text
  fail_if_worse: {type: boolean, default: false}
  missing_frames: {<<: *missing_frames, default: error}
  datasets:
    type: object
    minProperties: 1
    additionalProperties:
      type: object
      required: [truth]
      additionalProperties: false
      dependentRequired: {sha256: [url]}
      properties:
        truth: *source
        lineage: *text
        movies: *texts
        outlines: *path_or_false
        seg_truth: *path_or_false
        images: *text
        border: {type: integer, minimum: 0}
        sparse: {type: boolean, default: false}
        markers: {type: boolean}
        matcher: {enum: [ctc, iou, point]}
        radius: {type: number, minimum: 0}
        voxel_size: *sizes
        every: {type: array, minItems: 1, items: {type: integer, minimum: 1}, default: [1]}
        missing_frames: *missing_frames
        url: *text
        sha256: {type: string, pattern: "^[0-9a-fA-F]{64}$"}
        segmentations:
          type: object
          default: {}
          additionalProperties:
            type: [string, object]
            minLength: 1
            additionalProperties: false
            properties: {<<: *program_keys, path: *text}
  trackers:
    type: object
    default: {}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        <<: *program_keys
        function: *reference
        linker: *reference
        builtin: *text
        search: {type: object}
        trials: {type: integer, minimum: 1}
        results: *source
        perfect_results: *source
        datasets: *texts
