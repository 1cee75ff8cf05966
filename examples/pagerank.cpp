// Ranks the pages of a graph, the highest first. Shows a loop over RDDs, and a join that does not shuffle.

#include <tindra/tindra.hpp>

#include "support.hpp"

namespace {

using Page = std::int64_t;
using Link = std::pair<Page, Page>;
using Rank = std::pair<Page, double>;

constexpr double kDamping = 0.85;

Link parseLink(std::string_view line) {
  std::vector<std::optional<Page>> pages;
  for (const auto word : tindra::words(example::trimmed(line)))
    pages.push_back(example::toNumber<Page>(word));
  if (pages.size() != 2 || !pages[0] || !pages[1])
    example::rejectLine(line, "two page numbers with a space between them");
  return {*pages[0], *pages[1]};
}

/// Divides a page's rank among the pages that it links to.
auto shareOut(const std::pair<tindra::Group<Page>, double>& page) {
  const double share = page.second / static_cast<double>(page.first.size());
  return page.first | std::views::transform([share](Page target) { return Rank{target, share}; });
}

void rankPages(const example::Arguments& arguments) {
  const std::size_t rounds = example::countArgument("ROUNDS", arguments.front(), 0);
  const example::Arguments files(arguments.begin() + 1, arguments.end());

  const tindra::Context sc{example::conf()};
  const auto links = sc.textFile(files).filter(example::holdsData).map(parseLink).distinct();
  const auto targets = links.groupByKey().cache();
  // Every page starts each round with nothing, which keeps those that no link leads to.
  const auto zeros =
      links.flatMap([](Link link) { return std::array{Rank{link.first, 0}, Rank{link.second, 0}}; })
          .reduceByKey(std::plus{}, targets.partitioner())
          .cache();

  // The ranks are partitioned as the targets are, so a round shuffles only the shares.
  tindra::Rdd<Rank> ranks = zeros.mapValues([](double) { return 1.0; });
  for (std::size_t round = 0; round < rounds; ++round) {
    ranks = targets.join(ranks)
                .values()
                .flatMap(shareOut)
                .unionWith(zeros)
                .reduceByKey(std::plus{}, targets.partitioner())
                .mapValues([](double received) { return 1 - kDamping + kDamping * received; });
  }

  const auto highestFirst = ranks.sortBy([](Rank rank) { return std::pair{-rank.second, rank.first}; });
  for (const auto& [page, rank] : highestFirst.toLocalIterator()) fmt::print("{}\t{:.5f}\n", page, rank);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(
      {"pagerank", "ROUNDS FILE...",
       "Ranks pages. Each line is a link: the numbers of its source and target, as in '1 2'."},
      argc, argv, rankPages);
}
