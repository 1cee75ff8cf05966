import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.PairFunction;
import scala.Tuple2;

/** Times the benchmark workloads on Spark's RDD API: SparkPeer DIR WORKLOAD... */
public class SparkPeer {
  static final long ROWS = 50_000_000;
  static final long NODES = 1_000_000;
  static final int SLICES = 16;

  static long mix(long i) {
    long x = i * 2654435761L % 4294967296L;
    x = (x ^ x >> 15) * 1540483477L % 4294967296L;
    return x ^ x >> 13;
  }

  static JavaPairRDD<Long, Long> load(JavaSparkContext sc, long rows, PairFunction<Long, Long, Long> pair) {
    var pairs = sc.sc().range(0, rows, 1, SLICES).toJavaRDD().mapToPair(i -> pair.call((Long) i)).cache();
    pairs.count();
    return pairs;
  }

  static long countPlusMax(JavaPairRDD<?, Long> sums) {
    var both = sums.values().map(s -> new long[] {1, s})
        .reduce((a, b) -> new long[] {a[0] + b[0], Math.max(a[1], b[1])});
    return both[0] + both[1];
  }

  static boolean isSunday(String line) {
    int d = Integer.parseInt(line);
    return LocalDate.of(d / 10000, d / 100 % 100, d % 100).getDayOfWeek() == DayOfWeek.SUNDAY;
  }

  static long pagerank(JavaSparkContext sc, JavaPairRDD<Long, Long> edges) {
    var partitioner = new HashPartitioner(SLICES);
    var links = edges.groupByKey(partitioner).cache();
    JavaPairRDD<Long, Double> ranks = links.mapValues(targets -> 1.0);
    for (int round = 0; round < 10; round++) {
      ranks = links.join(ranks).values().flatMapToPair(page -> {
        List<Tuple2<Long, Double>> shares = new ArrayList<>();
        for (Long target : page._1) shares.add(new Tuple2<>(target, page._2 / 10));
        return shares.iterator();
      }).reduceByKey(partitioner, Double::sum).mapValues(sum -> 0.15 + 0.85 * sum);
    }
    long checksum = (long) (ranks.values().max(Comparator.naturalOrder()) * 1e6);
    links.unpersist();
    return checksum;
  }

  static LongSupplier prepare(JavaSparkContext sc, String workload, String dir) {
    switch (workload) {
      case "sunday":
        return () -> sc.textFile(dir + "/dates.txt").filter(SparkPeer::isSunday).count();
      case "wordcount":
        return () -> countPlusMax(sc.textFile(dir + "/words.txt")
            .flatMap(line -> Arrays.asList(line.split(" ")).iterator())
            .mapToPair(word -> new Tuple2<>(word, 1L)).reduceByKey(Long::sum));
      case "reduce-few":
      case "reduce-many": {
        long keys = workload.equals("reduce-few") ? 1000 : 10_000_000;
        var pairs = load(sc, ROWS, i -> new Tuple2<>(mix(i) % keys, i % 1000));
        return () -> countPlusMax(pairs.reduceByKey(Long::sum));
      }
      case "group": {
        var pairs = load(sc, ROWS, i -> new Tuple2<>(mix(i) % 1_000_000, i % 1000));
        return () -> pairs.groupByKey().values().map(values -> {
          long max = 0;
          for (long value : values) max = Math.max(max, value);
          return max;
        }).reduce(Long::sum);
      }
      case "join": {
        var facts = load(sc, ROWS, i -> new Tuple2<>(mix(mix(i) % 5_000_000), i % 1000));
        var dimension = load(sc, 5_000_000, i -> new Tuple2<>(mix(i), i % 7));
        return () -> facts.join(dimension).values().map(both -> both._1 * both._2).reduce(Long::sum);
      }
      case "sort": {
        var pairs = load(sc, ROWS, i -> new Tuple2<>(mix(i), i % 1000));
        return () -> pairs.sortByKey().map(pair -> pair._1 + pair._2).mapPartitions(sums -> {
          long last = 0;
          while (sums.hasNext()) last = sums.next();
          return List.of(last).iterator();
        }).collect().get(SLICES - 1);
      }
      case "pagerank": {
        var edges = load(sc, 10 * NODES, i -> new Tuple2<>(i % NODES, mix(i) % NODES));
        return () -> pagerank(sc, edges);
      }
      case "tiny-jobs":
        return () -> {
          long total = 0;
          for (int job = 0; job < 1000; job++) {
            total += sc.parallelize(List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 2).map(x -> x * 2).reduce(Integer::sum);
          }
          return total;
        };
      default:
        throw new IllegalArgumentException("unknown workload: " + workload);
    }
  }

  public static void main(String[] args) {
    var conf = new SparkConf().setMaster("local[*]").setAppName("peer")
        .set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1")
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer").set("spark.log.level", "ERROR");
    for (String workload : Arrays.copyOfRange(args, 1, args.length)) {
      try (var sc = new JavaSparkContext(conf)) {
        LongSupplier job = prepare(sc, workload, args[0]);
        double best = Double.MAX_VALUE;
        long checksum = 0;
        for (int run = 0; run < 2; run++) {
          long start = System.nanoTime();
          checksum = job.getAsLong();
          best = Math.min(best, (System.nanoTime() - start) / 1e9);
        }
        System.out.printf(Locale.ROOT, "%s\tspark\t%.3f\t%d%n", workload, best, checksum);
      }
    }
  }
}
