#include "support.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <tindra/tindra.hpp>

namespace example {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

bool holdsData(std::string_view line) {
  const std::string_view text = trimmed(line);
  return !text.empty() && text != "#" && !text.starts_with("# ");
}

void rejectLine(std::string_view line, std::string_view expected) {
  constexpr std::size_t kLongestQuote = 80;
  const std::string_view text = trimmed(line);
  std::string quote{text.substr(0, kLongestQuote)};
  std::ranges::replace_if(quote, [](unsigned char byte) { return byte < ' ' && byte != '\t'; }, '?');
  if (text.size() > kLongestQuote) quote += "...";
  const tindra::TextPosition where = tindra::positionOf(line).value_or(tindra::TextPosition{});
  throw std::runtime_error(fmt::format("{}:{}: '{}' is not {}", where.path, where.line, quote, expected));
}

std::size_t countArgument(std::string_view name, std::string_view text, std::size_t least) {
  if (const auto count = toNumber<std::size_t>(text); count && *count >= least) return *count;
  throw std::runtime_error(fmt::format("{} must be a whole number from {} up, not '{}'", name, least, text));
}

tindra::Conf conf() {
  return tindra::Conf{}.setIfMissing("spark.ui.showConsoleProgress", "true");
}

int run(const Usage& usage, int argc, char** argv, void (*body)(const Arguments&)) try {
  const Arguments arguments(argv + 1, argv + argc);
  const bool wantsHelp = !arguments.empty() && (arguments.front() == "--help" || arguments.front() == "-h");
  if (wantsHelp || std::ssize(arguments) < std::ranges::distance(tindra::words(usage.arguments))) {
    fmt::print(wantsHelp ? stdout : stderr, "Usage: {} {}\n{}\n", usage.program, usage.arguments,
               usage.description);
    return wantsHelp ? 0 : 2;
  }
  body(arguments);
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot print");
  return 0;
} catch (const tindra::JobFailed& error) {
  // `what` also names the stage and partition, which say nothing to someone with a bad file.
  fmt::print(stderr, "{}: {}\n", usage.program, error.cause());
  return 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}: {}\n", usage.program, error.what());
  return 1;
}

}  // namespace example
