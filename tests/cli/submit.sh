#!/usr/bin/env bash
# Tests `tindra submit`:
#   submit.sh CASE TINDRA PROBE
set -euo pipefail

scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
# A copy, so that the installation's conf folder is the test's own.
mkdir "$scratch"/{bin,conf,elsewhere}
cp "$2" "$scratch/bin/tindra"
ln -s "$(realpath "$3")" "$scratch/bin/probe"
cd "$scratch"
PATH=$scratch/bin:$PATH
unset SPARK_CONF_DIR TINDRA_SUBMITTED_CONF

fail() {
  printf 'FAILED: %s\n' "$1" >&2
  printf '%s\n' "${@:2}" >&2
  exit 1
}

# prints EXPECTED COMMAND...: the command succeeds with exactly that on standard output, with \n read as an escape.
prints() {
  local expected actual
  expected=$(printf '%b' "$1")
  actual=$("${@:2}" 2>stderr) || fail "${*:2}" "exit code $?" "$actual" "$(<stderr)"
  [[ $actual == "$expected" ]] || fail "${*:2}" "expected:" "$expected" "got:" "$actual"
}

logged() { [[ $(<stderr) == *"$1"* ]] || fail "expected on standard error: $1" "got: $(<stderr)"; }

# fails CODE MESSAGE COMMAND...: it exits with that code, and its error holds the message.
fails() {
  local code=0
  "${@:3}" 2>stderr || code=$?
  [[ $code == "$1" ]] || fail "${*:3}" "expected exit code $1, got $code and: $(<stderr)"
  logged "$2"
}

submit() { tindra submit --conf spark.ui.enabled=false "$@"; }

test_precedence() {
  local key=spark.app.name
  prints 'tindra <default>' probe $key
  prints 'probe <tindra submit>' submit bin/probe $key
  printf '# A comment\n%s installed\nonly.installed 1\n' $key >conf/spark-defaults.conf
  prints "installed <$scratch/conf/spark-defaults.conf:2>" submit probe $key
  prints 'tindra <default>' probe $key

  printf '%s defaults\nonly.defaults 2\n' $key >elsewhere/spark-defaults.conf
  export SPARK_CONF_DIR=elsewhere
  prints 'defaults <elsewhere/spark-defaults.conf:1>\nunset <default>' submit probe $key only.installed
  prints 'defaults <elsewhere/spark-defaults.conf:1>' probe $key

  printf 'only.file 3\n%s = "a file"\n' $key >job.conf
  local options=(--properties-file job.conf)
  prints 'a file <job.conf:2>' submit "${options[@]}" probe $key
  options+=(--conf "$key=first" --conf "$key=last")
  prints 'last <--conf>' submit "${options[@]}" probe $key
  options=(--name flag "${options[@]}")
  prints 'flag <--name>' submit "${options[@]}" probe $key
  prints 'mine <code>\n2 <elsewhere/spark-defaults.conf:2>\n3 <job.conf:1>' \
    submit "${options[@]}" probe $key=mine $key only.defaults only.file
}

test_flags() {
  prints '3\nlocal[3] <--master>' submit --master 'local[2]' --master='local[3]' probe threads spark.master
  prints '5' submit --executor-cores 5 probe threads
  prints '2' submit --executor-cores 5 --master 'local[2]' probe threads
  prints '1g <--driver-memory>\n128m <--executor-memory>' \
    submit --driver-memory 1g --executor-memory 128m probe spark.driver.memory spark.executor.memory
  logged '128.0 MiB'
  prints 'a=b\tc\n\\u "é" <--conf>\n <--conf>\n[x,y] <--name>' \
    submit --conf $'my.text=a=b\tc\n\\u "é"' -c my.empty= --name '[x,y]' probe my.text my.empty spark.app.name
  # The file may be a pipe, and the program may be started by a script from another folder.
  prints '7 </dev/stdin:1>' submit --properties-file /dev/stdin sh -c 'cd / && probe my.key' < <(echo my.key 7)
}

test_defaults() {
  local keys=(spark.log.level spark.ui.showConsoleProgress)
  prints 'WARN <default>\nfalse <default>\nfalse <default>' probe "${keys[@]}" spark.ui.enabled
  [[ ! -s stderr ]] || fail "the library is not quiet" "$(<stderr)"
  prints 'INFO <tindra submit>\ntrue <tindra submit>' submit probe "${keys[@]}"
  logged "info tindra.context: 'probe' starts"
  [[ $(tindra submit printenv TINDRA_SUBMITTED_CONF) == *$'spark.ui.enabled\ttrue\t'* ]] || fail "the UI is off"
  prints '' submit --conf spark.log.level=warn probe
  [[ ! -s stderr ]] || fail "the level was not lowered" "$(<stderr)"
}

test_arguments() {
  prints '(--master)(x)(--help)(--)()(a b)([1,2])(submit)(history)(++)(-c)' \
    submit printf '(%s)' --master x --help -- '' 'a b' '[1,2]' submit history ++ -c
  prints 'input' submit cat <<<input
  [[ $(tindra submit --help) == *--executor-cores*PROGRAM* ]] || fail "there is no help"
}

test_exit_codes() {
  fails 42 oops submit sh -c 'echo oops >&2; exit 42'
  fails 127 "cannot run 'no-such-program'" submit no-such-program
  touch plain
  fails 126 "cannot run './plain': Permission denied" submit ./plain
  chmod +x plain
  fails 127 'so write ./plain' submit plain
}

test_signals() {
  fails 137 '' submit sh -c 'kill -KILL $$'

  mkfifo ready
  local code=0
  tindra submit sh -c 'trap "exit 7" TERM; echo >ready; while :; do sleep 0.05; done' &
  read -r <ready
  kill -TERM $!
  wait $! || code=$?
  [[ $code == 7 ]] || fail "the program did not handle SIGTERM: exit code $code"
}

test_errors() {
  fails 2 'subcommand is required' tindra
  fails 2 'PROGRAM is required' submit
  fails 2 '--class: submit has no such option' submit --class Main probe
  fails 1 "--conf takes KEY=VALUE, not 'spark.master'" submit --conf spark.master probe
  fails 1 "spark.master is 'yarn' (from --master), but must be local" submit --master yarn probe
  fails 1 "spark.driver.memory is '1.5g' (from --driver-memory)" submit --driver-memory 1.5g probe
  fails 1 "cannot open 'missing.conf'" submit --properties-file missing.conf probe
  fails 1 "cannot read 'conf'" submit --properties-file conf probe

  printf '\nspark.master yarn\nspark.mater local\n' >job.conf
  fails 3 "spark.master is 'yarn' (from job.conf:2)" submit --properties-file job.conf probe
  prints '1' submit --properties-file job.conf probe spark.master=local threads
  logged 'spark.mater (from job.conf:3) is ignored: did you mean spark.master?'
}

case $1 in
  precedence) test_precedence ;;
  flags) test_flags ;;
  defaults) test_defaults ;;
  arguments) test_arguments ;;
  exit_codes) test_exit_codes ;;
  signals) test_signals ;;
  errors) test_errors ;;
  *) fail "unknown case '$1'" ;;
esac
