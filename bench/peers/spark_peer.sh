#!/usr/bin/env bash
# Compiles and runs SparkPeer.java: spark_peer.sh DIR WORKLOAD...
# Needs javac, and a python3 with pyspark first on PATH.
set -euo pipefail
SPARK_HOME=$(python3 -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
javac -proc:none -nowarn -cp "$SPARK_HOME/jars/*" -d "$scratch/classes" "$(dirname "$0")/SparkPeer.java"
jar cf "$scratch/peer.jar" -C "$scratch/classes" .
"$SPARK_HOME/bin/spark-submit" --driver-memory 14g --driver-java-options -XX:+UseParallelGC \
  --class SparkPeer "$scratch/peer.jar" "$@"
