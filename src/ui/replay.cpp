#include "ui/replay.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <limits>

#include "base/conf_keys.hpp"
#include "base/text.hpp"
#include "tindra/base/error.hpp"
#include "ui/event_format.hpp"
#include "ui/redaction.hpp"

namespace tindra::ui {
namespace {

constexpr std::size_t kReadSize = std::size_t{256} << 10U;
constexpr std::size_t kLongestLine = std::size_t{256} << 20U;
/// The end of an application lies this close to the end of its log. Its start may follow long settings.
constexpr std::size_t kLatestStart = std::size_t{1} << 20U;
constexpr std::size_t kGlanceSize = std::size_t{16} << 10U;

std::optional<ApplicationEnd> findEnd(const detail::RawFile& file) {
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) return std::nullopt;
  const auto size = static_cast<std::uint64_t>(status.st_size);
  std::string tail(std::min<std::uint64_t>(size, kGlanceSize), '\0');
  try {
    tail.resize(file.readAt(size - tail.size(), tail));
    const std::string_view lines = detail::trimmed(tail);
    const auto event = decode(lines.substr(lines.rfind('\n') + 1));
    if (const auto* end = event ? std::get_if<ApplicationEnd>(&*event) : nullptr) return *end;
    return std::nullopt;
  } catch (const IoError&) {
    return std::nullopt;
  }
}

}  // namespace

Replay::Replay(const std::string& path, std::string id)
    : file_(path, O_RDONLY | O_NOFOLLOW, path), id_(std::move(id)) {
  application_->store.summary.start = {id_, id_, ""};
}

bool Replay::follows(const std::string& path) const {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file_.descriptor(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino &&
         static_cast<std::uint64_t>(named.st_size) >= offset_;
}

bool Replay::isLocked() const {
  if (::flock(file_.descriptor(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  ::flock(file_.descriptor(), LOCK_UN);
  return false;
}

void Replay::catchUp(const std::string& path) {
  // Asked first, since an application that ends just now has then written everything.
  const bool isBeingWritten = isLocked();
  const std::lock_guard lock{application_->mutex};
  readUpTo(std::numeric_limits<std::uint64_t>::max());
  conclude(path, isBeingWritten);
}

Summary Replay::glanceAt(const std::string& path, const std::string& id) {
  Replay replay{path, id};
  const bool isBeingWritten = replay.isLocked();
  StatusStore& store = replay.application_->store;
  for (std::size_t limit = kGlanceSize; limit <= kLatestStart && store.summary.start.time == 0; limit *= 4)
    replay.readUpTo(limit);
  replay.partialLine_.clear();
  if (const auto end = findEnd(replay.file_)) store.apply(*end);
  replay.conclude(path, isBeingWritten);
  if (struct stat status{}; !store.summary.end && ::fstat(replay.file_.descriptor(), &status) == 0) {
    store.summary.lastUpdate = Micros{status.st_mtime} * 1000 * kMillisecond;
    if (!replay.hasStopped_) store.summary.damage.clear();  // Its number of lines is not known.
  }
  return store.summary;
}

void Replay::readUpTo(std::uint64_t limit) {
  std::string buffer(std::min<std::uint64_t>(kReadSize, limit), '\0');
  try {
    while (!hasStopped_ && offset_ < limit) {
      std::string_view text{buffer.data(), file_.readAt(offset_, buffer)};
      if (text.empty()) return;
      offset_ += text.size();
      for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
           text.remove_prefix(end + 1)) {
        apply(partialLine_.append(text.substr(0, end)));
        partialLine_.clear();
      }
      if (partialLine_.append(text).size() > kLongestLine) throw IoError("it is too long");
    }
  } catch (const IoError& error) {
    hasStopped_ = true;
    partialLine_ = {};
    application_->store.summary.damage =
        fmt::format("Reading stopped at line {}: {}.", linesRead_ + 1, error.what());
  }
}

void Replay::apply(std::string_view line) {
  if (auto event = detail::trimmed(line).empty() ? std::nullopt : decode(line)) {
    if (auto* start = std::get_if<ApplicationStart>(&*event)) start->id = id_;
    // Not every log was written with its secrets hidden.
    if (auto* environment = std::get_if<EnvironmentUpdate>(&*event))
      static_cast<void>(
          redact(*environment, detail::checkedWithDefaults(Conf{false}).get("spark.redaction.regex")));
    application_->store.apply(std::move(*event));
  }
  ++linesRead_;
}

void Replay::conclude(const std::string& path, bool isBeingWritten) {
  Summary& summary = application_->store.summary;
  summary.isAlive = isBeingWritten && !hasStopped_ && !summary.end;
  summary.hasCrashed = !isBeingWritten && path.ends_with(kInProgressSuffix);
  if (hasStopped_) return;
  summary.damage.clear();
  if (isBeingWritten) return;
  if (!partialLine_.empty())
    summary.damage = fmt::format("Reading stopped at line {}: it is cut off.", linesRead_ + 1);
  else if (!summary.end)
    summary.damage =
        fmt::format("The log stops after line {}, before the end of the application.", linesRead_);
}

}  // namespace tindra::ui
