#include "io/tables/catalogue.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/images/input_files.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/kept_columns.hpp"
#include "io/tables/user_table.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

Texts ra_names(const ReadOptions& options) {
  return options.ra_column.empty() ? Texts{"ra",          "raj2000",         "ra_deg", "ra_icrs",
                                           "alpha_j2000", "right_ascension", "ra(deg)"}
                                   : Texts{options.ra_column};
}

Texts dec_names(const ReadOptions& options) {
  return options.dec_column.empty()
             ? Texts{"dec",     "dej2000",     "decj2000",    "dec_deg", "de_deg",
                     "de_icrs", "delta_j2000", "declination", "dec(deg)"}
             : Texts{options.dec_column};
}

double arcseconds_in_radii(const UserTable& table, std::size_t column, const ReadOptions& options) {
  const std::string unit = options.radius_unit.empty() ? table.units[column] : options.radius_unit;
  if (is_one_of(unit, std::array{"pixel", "pixels", "pix", "px"})) {
    return 0;
  }
  const std::optional<double> degrees = degrees_in(unit);
  if (!degrees) {
    fail("{}: is {} in pixels or an angle? Give `radius_unit` pixel, arcsec, arcmin or deg",
         table.path.string(), table.names[column]);
  }
  return 3600 * *degrees;
}

/// NaN unless it is an angle from `low` to `high` degrees.
double angle_of(const std::string& cell, double unit, bool hours, double low, double high) {
  const std::optional<double> number = parse_cell(cell);
  const double angle = number ? *number * unit : parse_sexagesimal(cell, hours).value_or(NAN);
  return angle >= low && angle <= high ? angle : NAN;
}

std::string fault_in(const std::string& name, const std::string& cell, std::string_view expected) {
  return cell.empty() ? fmt::format("its {} is empty", name)
                      : fmt::format("its {} is '{}', which is not {}", name, cell, expected);
}

struct Columns {
  Position id;
  Position ra;
  Position dec;
  Position radius;
  Position seeing;
  std::vector<std::size_t> kept{};
};

Texts kept_names(const ReadOptions& options) {
  Texts names = split(options.keep, ",");
  std::ranges::for_each(names, [](std::string& name) { name = std::string(trim(name)); });
  return names;
}

Columns find_columns(const UserTable& table, const ReadOptions& options) {
  const auto find = [&](const Texts& names, const std::string& chosen) {
    const Position found = table.find(names);
    if (!found && !chosen.empty()) {
      fail("{}: has no column {}; it has {}", table.path.string(), chosen,
           fmt::join(table.names, ", "));
    }
    return found;
  };
  const auto named = [&](const std::string& name) {
    return find(name.empty() ? Texts() : Texts{name}, name);
  };
  Columns columns{find(id_names(options.id_column), options.id_column),
                  find(ra_names(options), options.ra_column),
                  find(dec_names(options), options.dec_column), named(options.radius_column),
                  named(options.seeing_column)};
  for (const std::string& name : kept_names(options)) {
    if (const Position found = named(name);
        found && std::ranges::count(columns.kept, *found) == 0) {
      columns.kept.push_back(*found);
    }
  }
  return columns;
}

void read_entries(const UserTable& table, const Columns& columns, Catalogue& catalogue) {
  const std::size_t ra = columns.ra.value_or(0);
  const std::size_t dec = columns.dec.value_or(0);
  const std::size_t radius = columns.radius.value_or(0);
  const double ra_unit = degrees_in(table.units[ra]).value_or(1);
  const bool hours = degrees_in(table.units[ra]) != 1 && !table.units[ra].starts_with("d:m");
  const double dec_unit = degrees_in(table.units[dec]).value_or(1);
  const std::string stem = Path(stem_of(table.path)).stem();
  std::vector<std::size_t> wanted{ra, dec, radius, columns.seeing.value_or(0)};
  wanted.insert(wanted.end(), columns.kept.begin(), columns.kept.end());
  std::vector<Texts> kept(columns.kept.size());
  table.scan(columns.id, wanted, [&](const UserTable::Row& row) {
    const Texts& cells = row.cells;
    if (row.doubtful) {
      return;
    }
    require_whole_id(table.path, cells[0]);
    Catalogue::Entry entry{bare_id(cells[0]), angle_of(cells[1], ra_unit, hours, -360, 360),
                           angle_of(cells[2], dec_unit, false, -90, 90),
                           parse_cell(cells[3]).value_or(NAN)};
    if (catalogue.has_positions && std::isnan(entry.ra + entry.dec)) {
      entry.position_fault = std::isnan(entry.ra)
                                 ? fault_in(table.names[ra], cells[1], "a right ascension")
                                 : fault_in(table.names[dec], cells[2], "a declination");
    }
    if (columns.radius && !(entry.radius > 0)) {
      entry.radius_fault = fault_in(table.names[radius], cells[3], "a radius");
    }
    if (row.ragged || (columns.id && entry.id.empty())) {
      entry.position_fault = entry.radius_fault =
          row.ragged ? "its row's cells do not match the header" : "its id is empty";
    }
    if (entry.id.empty()) {
      entry.id = fmt::format("{}:{}", stem, catalogue.entries.size());
    }
    entry.seeing = columns.seeing ? parse_cell(cells[4]).value_or(NAN) : NAN;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      kept[i].push_back(cells[5 + i]);
    }
    catalogue.entries.push_back(std::move(entry));
  });
  for (std::size_t i = 0; i < kept.size(); ++i) {
    catalogue.kept.push_back(kept_column(table.names[columns.kept[i]], std::move(kept[i])));
  }
}

}  // namespace

Index Catalogue::box_of(const Entry& entry, double pixel_scale) const {
  if (!entry.radius_fault.empty()) {
    bad_file("", "{}", entry.radius_fault);
  }
  const double side = box_radii * entry.radius * (arcseconds > 0 ? arcseconds / pixel_scale : 1);
  if (!(side <= kMaxBox)) {
    bad_file("", "its box of {:.0f} pixels is over the limit, {}", side, kMaxBox);
  }
  return std::max<Index>(2 * std::llround(side / 2), kMinBox);
}

Catalogue read_catalogue(const Path& path, const ReadOptions& options) {
  Texts named = kept_names(options);
  named.insert(named.begin(), {options.radius_column, options.seeing_column});
  std::erase(named, "");
  const auto table = UserTable::open(path, [&](const Texts& names) {
    return (find_column(names, ra_names(options)) && find_column(names, dec_names(options))) ||
           find_column(names, named);
  });
  if (!table) {
    fail("{}: no header has the columns {} and {}{}; `ra_column` and `dec_column` name others",
         path.string(), ra_names(options).front(), dec_names(options).front(),
         named.empty() ? "" : ", or " + named.front());
  }
  if (table->rows > Catalogue::kMaxRows) {
    fail("{}: its {} rows are over the limit, {}", path.string(), table->rows, Catalogue::kMaxRows);
  }
  require_memory(3 * static_cast<double>(table->rows * sizeof(Catalogue::Entry)), path.string());
  const Columns columns = find_columns(*table, options);
  Catalogue catalogue{{}, columns.id.has_value(), columns.ra && columns.dec};
  if (columns.radius) {
    catalogue.arcseconds = arcseconds_in_radii(*table, *columns.radius, options);
    catalogue.box_radii = options.box_radii > 0 ? options.box_radii : Catalogue::kUsualBoxRadii;
  }
  if (columns.seeing) {
    catalogue.seeing_arcseconds = 3600 * degrees_in(table->units[*columns.seeing]).value_or(0);
  }
  read_entries(*table, columns, catalogue);
  if (catalogue.entries.empty()) {
    fail("{}: has no rows", path.string());
  }
  Ids ids;
  for (const Catalogue::Entry& entry : catalogue.entries) {
    ids.push_back(entry.id);
  }
  // A spreadsheet keeps fifteen digits.
  if (ids.size() > 2 && as_integers(ids) && std::ranges::all_of(ids, [](const std::string& id) {
        return id.size() > 17 && id.find_first_not_of('0', 15) == std::string::npos;
      })) {
    fail("{}: its ids all end in zeros, as {} does, so they have lost digits; save ids as text",
         path.string(), ids.front());
  }
  if (const auto duplicate = find_duplicate(ids)) {
    fail("{}: the id {} occurs twice; `id_column` names another column", path.string(), *duplicate);
  }
  return catalogue;
}

}  // namespace vqmorph::io
