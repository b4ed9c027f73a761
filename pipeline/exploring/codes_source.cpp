#include "pipeline/exploring/codes_source.hpp"

namespace vqmorph {
namespace {

constexpr Index kPart = 16384;

}  // namespace

CodesSource::CodesSource(const io::Path& path) : reader_(std::make_shared<io::CodesReader>(path)) {
  reader_->verify();
  first_ = {reader_->read({0, 1}), {}, io::codes_in(path)};
}

CodesSource::CodesSource(const Codes& table) : table_(&table) {
  table.require_whole();
  table.require_unique_ids();
  first_ = {read(Range{0, 1}), {}, table.path};
  first_.sources = table.sources;
}

std::vector<Range> CodesSource::parts() const {
  const Index rows = reader_ ? reader_->rows() : table_->codes.rows();
  std::vector<Range> all;
  for (Index row = 0; row < rows; row += kPart) {
    all.push_back(Range{row, row + kPart}.within(rows));
  }
  return all;
}

io::CodesFile CodesSource::read(Range rows, Wanted wanted) const {
  return reader_ ? reader_->read(rows, wanted) : table_->slice(rows);
}

io::CodesFile CodesSource::select(std::vector<Index> rows) const {
  constexpr Index kWorthSkipping = 64;
  std::ranges::sort(rows);
  io::CodesFile found = first_.select({});
  for (std::size_t next = 0; next < rows.size();) {
    const Index start = rows[next];
    std::vector<Index> run{0};
    for (++next; next < rows.size() && rows[next] - rows[next - 1] < kWorthSkipping &&
                 rows[next] - start < kPart;
         ++next) {
      run.push_back(rows[next] - start);
    }
    found.append(read(Range{start, start + run.back() + 1}).select(run));
  }
  return found;
}

void CodesSource::require_same_model(const Codes& other) const {
  if (other.provenance.model_checksum != first_.provenance.model_checksum ||
      other.codes.positions != first_.codes.positions) {
    fail(
        "{} and {} are from different models, so their codes cannot be compared; encode both with "
        "one",
        other.name(), first_.name());
  }
}

}  // namespace vqmorph
