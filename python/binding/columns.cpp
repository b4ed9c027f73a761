#include "python/binding/binding.hpp"

namespace vqmorph::python {

nb::str as_text(std::string_view bytes) {
  // NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): it is given the size.
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
  // NOLINTEND(bugprone-suspicious-stringview-data-usage)
}

nb::dict as_columns(io::Table table) {
  nb::dict columns;
  for (io::Column& column : table) {
    std::visit(
        [&]<class Cells>(Cells& cells) {
          if constexpr (std::is_same_v<Cells, io::Texts>) {
            nb::list texts;
            for (const std::string& cell : cells) {
              texts.append(as_text(cell));
            }
            columns[as_text(column.name)] = texts;
          } else {
            const std::size_t size = cells.size();
            columns[as_text(column.name)] = as_array(std::move(cells), {size});
          }
        },
        column.values);
  }
  return columns;
}

io::Table table_from(const nb::dict& columns) {
  io::Table table;
  for (const auto [name, cells] : columns) {
    io::Column& column = table.emplace_back(io::Column{nb::cast<std::string>(name), {}});
    if (Given<double, nb::ndim<1>> reals; nb::try_cast(cells, reals, false)) {
      column.values = io::Reals(reals.data(), reals.data() + reals.size());
    } else if (Given<std::int64_t, nb::ndim<1>> whole; nb::try_cast(cells, whole, false)) {
      column.values = io::Integers(whole.data(), whole.data() + whole.size());
    } else {
      column.values = nb::cast<io::Texts>(cells);
    }
  }
  return table;
}

CodeMatrix codes_from(const Given<Code, nb::ndim<2>>& array) {
  return {static_cast<Index>(array.shape(1)), {array.data(), array.data() + array.size()}};
}

}  // namespace vqmorph::python
