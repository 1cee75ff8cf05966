#!/usr/bin/env bash
# Runs the example programs on tiny inputs:
#   run_examples.sh CASE FOLDER_OF_PROGRAMS
set -euo pipefail

PATH=$(realpath "$2"):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  printf 'FAILED: %s\n' "$1" >&2
  printf '%s\n' "${@:2}" >&2
  exit 1
}

# prints EXPECTED COMMAND...: the command succeeds and prints exactly that, with \t and \n read as escapes.
prints() {
  local expected actual
  expected=$(printf '%b' "$1")
  actual=$("${@:2}" 2>&1) || fail "${*:2}" "exit code $?" "$actual"
  [[ $actual == "$expected" ]] || fail "${*:2}" "expected:" "$expected" "got:" "$actual"
}

# fails CODE MESSAGE COMMAND...: it exits with that code, prints no result, and its error holds the message.
fails() {
  local code=0
  "${@:3}" >stdout 2>stderr || code=$?
  [[ $code == "$1" && ! -s stdout && $(<stderr) == *"$2"* ]] ||
    fail "${*:3}" "expected exit code $1 and: $2" "got exit code $code and: $(cat stdout stderr)"
}

test_sunday_count() {
  # Sunday, Monday, Sunday (a leap day), Tuesday (the leap day of a century), Sunday.
  local dates=(20171224 20171225 20040229 20000229 19700104) file
  printf '%s\n' "${dates[@]}" >plain
  printf '%s\r\n' "${dates[@]}" >crlf
  printf '\n%s\n \t\n' "${dates[@]}" >blank-lines
  printf '  %s\t \n' "${dates[@]}" >spaces
  { printf '\xEF\xBB\xBF' && cat crlf; } >bom
  head -c -1 plain >no-final-newline
  gzip --keep plain
  for file in plain crlf blank-lines spaces bom no-final-newline plain.gz; do
    prints 'SUNDAY COUNT: 3' sunday-count "$file"
  done

  cat bom bom >joined
  prints 'SUNDAY COUNT: 6' sunday-count joined
  prints 'SUNDAY COUNT: 9' sunday-count plain crlf bom
  : >empty
  prints 'SUNDAY COUNT: 0' sunday-count empty
}

test_sunday_count_errors() {
  local text
  for text in 20170229 19000229 20170431 20171301 20170001 20170100 20170199 \
    2017122 201712245 2017-12-24 '2017 224' 2017122x -2017122 date; do
    printf '20171224\r\n\r\n %s\r\n20171224\r\n' "$text" >bad
    fails 1 "sunday-count: bad:3: '$text' is not a date in the form yyyyMMdd" sunday-count bad
  done

  # Line numbers count from the start of the file that is named, whichever partition holds the line.
  sunday-count --generate good 1
  { cat good && echo oops; } >late
  fails 1 "late:17532: 'oops'" sunday-count good late
  fails 1 "late:17532: 'oops'" sunday-count late
  fails 1 "'missing' does not exist" sunday-count missing
}

test_sunday_count_options() {
  # 1970-01-01 is a Thursday, so 17,531 days are 2,504 weeks and a Thursday, a Friday and a Saturday.
  prints '' sunday-count --generate dates 3
  prints "$((3 * 17531)) dates" wc -l dates
  prints '19700101\n20171230\n19700101' sed -n '1p; 17531p; 17532p' dates
  prints "SUNDAY COUNT: $((3 * 2504))" sunday-count dates
  fails 1 "REPEATS must be a whole number from 0 up, not 'many'" sunday-count --generate dates many
  fails 1 "cannot write 'missing/dates'" sunday-count --generate missing/dates 1

  sunday-count --lineage dates >lineage
  prints 'filter\nmap\ntextFile\ntextFile\nSUNDAY COUNT: 7512' \
    sed -E 's/.*RDD\[[0-9]\] at (\w+) at sunday_count.cpp:[0-9]+.*/\1/' lineage
  if sunday-count 2>stderr; then fail "sunday-count succeeded without a file"; fi
  prints 'FILE is required' head -n 1 stderr
}

test_word_count() {
  printf 'to be,  or\r\n\r\n\tnot to be, to' >first
  printf '\xEF\xBB\xBFor To\n' >second
  prints '3\tto\n2\tbe,\n2\tor\n1\tTo\n1\tnot' word-count first second
  : >empty
  prints '' word-count empty
  fails 1 "'missing' does not exist" word-count missing
  fails 2 'Usage: word-count FILE...' word-count
}

test_pagerank() {
  # Nothing links to 4, 5 links to nothing, and one link is there twice. With r = 0.15 + 0.85 * received:
  #   page                   1    2     3     4   5
  #   received in round 1    1    0.5   2     0   0.5
  #   received in round 2    1.85 0.5   1.15  0   0.075
  printf '# from to\n1 2\n1\t3\n2 3\n\n3 1\n4 3\n4 5\n1 2\n' >links
  prints '3\t1.85000\n1\t1.00000\n2\t0.57500\n5\t0.57500\n4\t0.15000' pagerank 1 links
  prints '1\t1.72250\n3\t1.12750\n2\t0.57500\n5\t0.21375\n4\t0.15000' pagerank 2 links
  : >empty
  prints '' pagerank 2 empty

  local text
  for text in 7 '7 8 9' '7 eight' 7,8 '#N/A 8'; do
    printf '1 2\n%s\n' "$text" >bad
    fails 1 "pagerank: bad:2: '$text' is not two page numbers" pagerank 1 bad
  done
  fails 1 "ROUNDS must be a whole number from 0 up, not '-1'" pagerank -1 links
  fails 2 'Usage: pagerank ROUNDS FILE...' pagerank links
}

test_k_means() {
  printf '0,0\n10,10\n 2 , 0\n\n-20,5.5\n1,3\n12,1.1e1\n' >points
  prints '-20,5.5\n1,1\n11,10.5' k-means 3 points
  # The centres start at 0 and 20 and move to 6 and 17.75, upon which 11 changes sides.
  printf '%s,0\n' 0 9 9 11 20 20 20 >crossing
  prints '7.25,0\n20,0' k-means 2 crossing

  fails 1 'K is 5, but there are 4 different points' k-means 5 crossing
  : >empty
  fails 1 'K is 1, but there are 0 different points' k-means 1 empty
  local text
  for text in x,y 1 1,2,3 '1,5;2,5' nan,1 '1,' '#DIV/0!,1'; do
    printf '1,2\n%s\n' "$text" >bad
    fails 1 "k-means: bad:2: '$text' is not a point" k-means 1 bad
  done
  fails 1 "K must be a whole number from 1 up, not '0'" k-means 0 points
}

test_sessions() {
  # Ann pauses for exactly 30 minutes, and then for a second longer. Her second line is in another time zone.
  cat >access.log <<'LOG'
10.0.0.1 - ann [01/Mar/2024:00:50:01 +0000] "GET /late HTTP/1.1" 200 5
10.0.0.1 - ann [01/Mar/2024:02:20:00 +0200] "GET /b HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11)"
10.0.0.2 - - [29/Feb/2024:18:50:00 -0500] "-" 408 -

10.0.0.1 - bob [01/Mar/2024:00:00:00 +0000] "GET / HTTP/1.1" 200 5
10.0.0.1 - ann [29/Feb/2024:23:50:00 +0000] "GET /a HTTP/1.1" 200 5
LOG
  prints '2024-02-29T23:50:00Z\t10.0.0.1\tann\t1800\t2
2024-02-29T23:50:00Z\t10.0.0.2\t-\t0\t1
2024-03-01T00:00:00Z\t10.0.0.1\tbob\t0\t1
2024-03-01T00:50:01Z\t10.0.0.1\tann\t0\t1' env TZ=JST-9 sessions access.log

  local text
  for text in hello 'a - - [30/Feb/2024:00:00:00 +0000] "-"' 'a - - [01/Mar/24:00:00:00 +0000] "-"' \
    'a - - [01/Mar/2024:00:00:00] "GET /"'; do
    { cat access.log && echo "$text"; } >bad
    fails 1 "sessions: bad:7: '$text' is not a request" sessions bad
  done
}

case $1 in
  sunday_count) test_sunday_count ;;
  sunday_count_errors) test_sunday_count_errors ;;
  sunday_count_options) test_sunday_count_options ;;
  word_count) test_word_count ;;
  pagerank) test_pagerank ;;
  k_means) test_k_means ;;
  sessions) test_sessions ;;
  *) fail "unknown case '$1'" ;;
esac
