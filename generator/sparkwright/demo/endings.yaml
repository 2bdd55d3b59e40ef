# What a driver logs, and how its pods end. A line that starts with a level gets a time. In a log, $name, $file,
# $step, $tasks, $seconds and $rows are filled in.

start: |
  INFO SparkContext: Running Spark version 4.0.1
  INFO SparkContext: Submitted application: $name
  INFO Utils: Successfully started service 'SparkUI' on port 4040.
  INFO KubernetesClusterSchedulerBackend: SchedulerBackend is ready for scheduling beginning

# Again and again, unless the ending has its own.
progress: |
  INFO DAGScheduler: Submitting $tasks missing tasks from ShuffleMapStage $step
  INFO DAGScheduler: ShuffleMapStage $step (save at $file:88) finished in $seconds s

endings:
  completed:
    log: |
      INFO FileFormatWriter: Write Job committed. Wrote $rows rows.
      INFO SparkContext: Successfully stopped SparkContext
  running: {}
  streaming:
    lasting: true
    progress: |
      INFO MicroBatchExecution: Committed offsets for batch $step
      INFO MicroBatchExecution: Streaming query made progress: {"batchId": $step, "numInputRows": $rows}
  image-pull: {driver: never-starts, lasting: true}
  evicted: {driver: evicted}
  missing-column:
    driver: fails
    log: |
      Traceback (most recent call last):
        File "/opt/jobs/$file", line 112, in <module>
          main()
        File "/opt/jobs/$file", line 64, in main
          net = orders.withColumn("net", col("gross") - col("discount_amount"))
        File "/opt/spark/python/lib/pyspark.zip/pyspark/errors/exceptions/captured.py", line 288, in deco
      pyspark.errors.exceptions.captured.AnalysisException: [UNRESOLVED_COLUMN.WITH_SUGGESTION] A column, variable, or function parameter with name `discount_amount` cannot be resolved. Did you mean one of the following? [`discount_cents`, `gross`, `order_id`]. SQLSTATE: 42703
      INFO SparkContext: Successfully stopped SparkContext
  missing-partition:
    driver: fails
    log: |
      Traceback (most recent call last):
        File "/opt/jobs/$file", line 97, in <module>
          main()
        File "/opt/jobs/$file", line 31, in main
          raise FileNotFoundError(f"{source} has no _SUCCESS marker")
      FileNotFoundError: s3a://lake/clicks/compacted has no _SUCCESS marker
      INFO SparkContext: Successfully stopped SparkContext
  database-down:
    driver: fails
    log: |
      Traceback (most recent call last):
        File "/opt/jobs/$file", line 45, in <module>
          position = read_position(source)
      ConnectionRefusedError: [Errno 111] Connection refused: orders-replica.example.com:5432
  executors-oom:
    driver: fails
    executorsRunOutOfMemory: true
    log: |
      ERROR TaskSchedulerImpl: Lost executor 2: The executor with id 2 exited with exit code 137(SIGKILL, possible container OOM).
      ERROR TaskSetManager: Task 17 in stage $step.0 failed 4 times; aborting job
      Traceback (most recent call last):
        File "/opt/jobs/$file", line 88, in <module>
          result.write.mode("overwrite").save(target)
        File "/opt/spark/python/lib/py4j-0.10.9.9-src.zip/py4j/protocol.py", line 327, in get_return_value
      py4j.protocol.Py4JJavaError: An error occurred while calling o214.save.
      : org.apache.spark.SparkException: Job aborted due to stage failure: Task 17 in stage $step.0 failed 4 times, most recent failure: ExecutorLostFailure (executor 2 exited caused by one of the running tasks)
      The API gave the following container statuses:
           container name: spark-kubernetes-executor
           exit code: 137
           termination reason: OOMKilled
      INFO SparkContext: Successfully stopped SparkContext
