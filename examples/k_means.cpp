// Finds K clusters among points in a plane. Shows many jobs over one cached RDD of plain structs.

#include <algorithm>
#include <tindra/tindra.hpp>

#include "support.hpp"

namespace {

constexpr int kMostRounds = 100;

struct Point {
  double x = 0;
  double y = 0;
  auto operator<=>(const Point&) const = default;
};

struct Cluster {
  Point sum;
  double size = 0;
};

Point parsePoint(std::string_view line) {
  std::vector<std::optional<double>> numbers;
  for (const auto field : tindra::split(line, ','))
    numbers.push_back(example::toNumber<double>(example::trimmed(field)));
  if (numbers.size() != 2 || !numbers[0] || !numbers[1]) example::rejectLine(line, "a point such as 1.5,-2");
  return {*numbers[0], *numbers[1]};
}

double squaredDistance(Point a, Point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/// The index of the centre that is nearest to `point`.
std::size_t nearest(const std::vector<Point>& centres, Point point) {
  const auto distance = [point](Point centre) { return squaredDistance(centre, point); };
  return static_cast<std::size_t>(std::ranges::min_element(centres, {}, distance) - centres.begin());
}

Cluster merge(const Cluster& a, const Cluster& b) {
  return {{a.sum.x + b.sum.x, a.sum.y + b.sum.y}, a.size + b.size};
}

/// The first point, and then each time the one that is farthest from those chosen.
std::vector<Point> firstCentres(const tindra::Rdd<Point>& points, std::size_t count) {
  std::vector<Point> centres = points.take(1);
  while (!centres.empty() && centres.size() < count) {
    const auto gapOf = [centres](Point point) {
      return squaredDistance(centres[nearest(centres, point)], point);
    };
    const auto [gap, farthest] = points.keyBy(gapOf).max();
    if (gap == 0) break;
    centres.push_back(farthest);
  }
  if (centres.size() < count)
    throw std::runtime_error(
        fmt::format("K is {}, but there are {} different points", count, centres.size()));
  return centres;
}

void findClusters(const example::Arguments& arguments) {
  const std::size_t count = example::countArgument("K", arguments.front(), 1);
  const example::Arguments files(arguments.begin() + 1, arguments.end());

  const tindra::Context sc{example::conf()};
  const auto points = sc.textFile(files).filter(example::holdsData).map(parsePoint).cache();

  std::vector<Point> centres = firstCentres(points, count);
  for (int round = 0; round < kMostRounds; ++round) {
    const auto assign = [centres](Point point) {
      return std::pair{nearest(centres, point), Cluster{point, 1}};
    };
    const std::vector<Point> before = centres;
    for (const auto& [index, cluster] : points.map(assign).reduceByKey(merge).collect())
      centres[index] = {cluster.sum.x / cluster.size, cluster.sum.y / cluster.size};
    if (centres == before) break;
  }

  std::ranges::sort(centres);
  for (const Point& centre : centres) fmt::print("{:.10g},{:.10g}\n", centre.x, centre.y);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(
      {"k-means", "K FILE...", "Prints the centres of K clusters. Each line is a point: x,y."}, argc, argv,
      findClusters);
}
