#include "pipeline/exploring/explorer.hpp"

#include <omp.h>

#include "explore/best_rows.hpp"
#include "io/formats/csv.hpp"
#include "io/tables/id_matcher.hpp"
#include "io/tables/labels.hpp"
#include "io/tables/user_table.hpp"
#include "io/text.hpp"
#include "pipeline/class_folder.hpp"
#include "pipeline/classes/same_galaxies.hpp"
#include "pipeline/classes/tree_file.hpp"
#include "pipeline/encoding/trait_columns.hpp"
#include "pipeline/exploring/close_up.hpp"
#include "pipeline/exploring/map_column.hpp"
#include "pipeline/report/gallery.hpp"
#include "report/gallery_page.hpp"
#include "report/types.hpp"

namespace vqmorph {
namespace {

/// The galaxies in a ranking, and the most that one request may describe or draw.
constexpr Index kPage = 240;
constexpr Index kMaxLabelledAtOnce = 10'000;

io::Path without_detours(const io::Path& file) {
  return std::filesystem::canonical(file.parent_path()) / file.filename();
}

/// Throws unless the tree is of these very galaxies and codes.
io::Integers clusters_in(const io::Path& folder, const Codes& codes) {
  const io::Path tree = tree_in(folder);
  io::Table members = read_members(tree);
  if (read_classifier(tree).provenance.model_checksum != codes.provenance.model_checksum ||
      members[0].values != io::id_column(codes.ids).values || are_of_other_images(folder, codes)) {
    fail("{}: these are not the codes that made the classes; `codes` names others", codes.name());
  }
  io::Integers clusters = std::get<io::Integers>(std::move(members[1].values));
  if (const auto [low, high] = std::ranges::minmax(clusters);
      low < 1 || high > std::ssize(clusters)) {
    fail("{}: the tree is damaged: its classes are misnumbered", tree.string());
  }
  return clusters;
}

io::Json list_classes(const io::Integers& clusters, const Codes& codes) {
  const Partition partition{clusters, std::ranges::max(clusters)};
  const io::Table named = named_classes(partition, traits_in(codes.measurements));
  const auto* names = io::find_cells<io::Texts>(named, "name");
  io::Json classes = io::Json::array();
  for (const Members& members : members_of(partition)) {
    classes.push_back(
        {{"name", names == nullptr ? "" : (*names)[classes.size()]}, {"size", members.size()}});
  }
  return classes;
}

/// A request is an object of a few values and lists of rows. Anything else is refused as it is
/// read, since JSON can take forty times its length in memory.
io::Json parse_request(std::string_view text, Index most_values) {
  constexpr int kMaxKeys = 8;
  using Event = io::Json::parse_event_t;
  int keys = 0;
  Index values = 0;
  return io::Json::parse(text.empty() ? "{}" : text, [&](int depth, Event event, io::Json& found) {
    keys += event == Event::key ? 1 : 0;
    values += event == Event::value ? 1 : 0;
    if (keys > kMaxKeys || values > most_values || (depth > 1 && !found.is_number())) {
      fail("the request is malformed, or too long");
    }
    return true;
  });
}

/// Numbers as they lie in memory, after a line of JSON about them.
template <class T>
Explorer::Answer with_numbers(const io::Json& about, const std::vector<T>& numbers) {
  return {"application/octet-stream",
          (io::as_ascii(about) + '\n')
              .append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(T))};
}

io::Column given_column(std::string name, const io::Categories& labels,
                        std::span<const Index> rows) {
  return io::column_of<io::Texts>(std::move(name), rows, [&](Index row) {
    return labels.of[row] == io::Categories::kNone ? "" : labels.names[labels.of[row]];
  });
}

}  // namespace

Explorer::Explorer(const io::Path& folder, ExplorerOptions options, const Observer& observer)
    : options_(std::move(options)),
      // The way to the images must not lead through the folder, which may move.
      codes_(Codes::load_unrotated(options_.codes.empty() ? without_detours(codes_of_folder(folder))
                                                          : options_.codes)),
      clusters_(clusters_in(folder, codes_)),
      classes_(list_classes(clusters_, codes_)),
      atlas_(Atlas::fit(codes_)),
      labeller_(codes_),
      labels_(options_.labels.empty() ? folder / kLabelsName : options_.labels, codes_, observer) {
  if (!options_.columns.empty()) {
    options_.columns = std::filesystem::absolute(options_.columns);
    table_columns_ = io::column_names(options_.columns);
  }
  if (!options_.image_files.inputs.empty()) {
    options_.images = images_of(codes_, options_.image_files);
  } else if (options_.images) {
    options_.images = as_encoded(*options_.images, codes_);
  }
  Descriptors described = atlas_.space.describe(codes_);
  components_ = atlas_.principal_components(described);
  const int threads = omp_get_max_threads();
  anomaly_ = std::async(std::launch::async, [this, threads, all = std::move(described)]() mutable {
    const ScopedThreads scoped(threads);
    return atlas_.anomaly(codes_, std::exchange(all, {}));
  });
  if (options_.layout) {
    laid_out_ = std::async(std::launch::async, [this, threads] {
      const ScopedThreads scoped(threads);
      anomaly_.wait();
      return atlas_.lay_out(codes_, options_.layout);
    });
  }
}

std::optional<Explorer::Answer> Explorer::ask(std::string_view question, std::string_view request) {
  const auto as_answer = [](const Json& json) {
    return Answer{"application/json", io::as_ascii(json)};
  };
  try {
    const Json given = parse_request(request, std::ssize(codes_.ids) + 3 * kMaxLabelledAtOnce);
    const std::map<std::string_view, std::function<Answer()>> questions{
        {"run", [&] { return as_answer(describe_run()); }},
        {"points", [&] { return points(given); }},
        {"galaxies", [&] { return as_answer(galaxies(given)); }},
        {"pictures", [&] { return as_answer(pictures(given)); }},
        {"close_up", [&] { return close_up(given); }},
        {"columns", [&] { return as_answer(columns()); }},
        {"column", [&] { return column(given); }},
        {"find", [&] { return as_answer(find(given)); }},
        {"similar", [&] { return as_answer(similar(given)); }},
        {"strangest", [&] { return as_answer(strangest(given)); }},
        {"labels", [&] { return as_answer(labels_.describe(given)); }},
        {"label",
         [&] {
           return as_answer(labels_.label(rows_in(given, "rows", kMaxLabelledAtOnce), given));
         }},
        {"settle", [&] { return as_answer(labels_.settle(given)); }},
        {"key", [&] { return as_answer(labels_.key(given)); }},
        {"learn", [&] { return as_answer(learn(given)); }},
        {"export", [&] { return export_rows(given); }}};
    const auto found = questions.find(question);
    return found == questions.end() ? std::nullopt : std::optional(found->second());
  } catch (const Json::exception& error) {
    fail("the request is malformed: {}", error.what());
  }
}

std::vector<Index> Explorer::rows_in(const Json& request, const char* key, Index most) const {
  const Json& given = request.at(key);
  const auto is_row = [&](const Json& row) {
    return row.is_number_unsigned() && row.get<std::uint64_t>() < codes_.ids.size();
  };
  if (!given.is_array() || !std::ranges::all_of(given, is_row)) {
    fail("the request names a galaxy that is not in this run");
  }
  if (std::ssize(given) > most) {
    fail("{} galaxies are over the limit of {} for this at once", given.size(), most);
  }
  return given.get<std::vector<Index>>();
}

io::Json Explorer::describe_run() const {
  return {{"galaxies", codes_.ids.size()},
          {"classes", classes_},
          {"draw", Members(labeller_.draw().begin(), labeller_.draw().end())},
          {"has_tsne", laid_out_.valid()},
          {"has_positions", !codes_.positions.empty()}};
}

/// All the x, all the y and all the classes, as 32-bit floats.
Explorer::Answer Explorer::points(const Json& request) {
  const bool tsne = request.value("map", "") == "tsne" && laid_out_.valid();
  const Places& places = tsne ? laid_out_.get() : components_;
  std::vector<float> numbers(places.x.begin(), places.x.end());
  numbers.insert(numbers.end(), places.y.begin(), places.y.end());
  numbers.insert(numbers.end(), clusters_.begin(), clusters_.end());
  return with_numbers(Json::object(), numbers);
}

/// Their names, by where they come from.
io::Json Explorer::columns() {
  io::Texts ours{"anomaly"};
  for (const io::Table* table : {&codes_.measurements, &codes_.positions}) {
    std::ranges::transform(*table, std::back_inserter(ours), &io::Column::name);
  }
  return {{"labels", labels_.columns()}, {"table", table_columns_}, {"codes", ours}};
}

Explorer::Answer Explorer::column(const Json& request) {
  const std::string source = request.at("source");
  const std::string name = request.at("name");
  const auto answer = [](const MapColumn& found, const io::Texts& notes = {}) {
    return with_numbers({{"names", found.names}, {"notes", notes}}, found.values);
  };
  if (source == "labels" && io::find_column(labels_.questions(), {name})) {
    return answer(MapColumn::of(labels_.categories({{"question", name}})));
  }
  if (source != "codes") {
    io::Texts notes;
    const io::Path file = source == "labels" ? labels_.path() : options_.columns;
    const io::Column found = io::read_column(file, codes_.ids, name, "", notes);
    return answer(MapColumn::of(found), notes);
  }
  if (name == "anomaly") {
    return answer({anomaly_.get()});
  }
  for (const io::Table* table : {&codes_.measurements, &codes_.positions}) {
    if (const auto found = std::ranges::find(*table, name, &io::Column::name);
        found != table->end()) {
      return answer(MapColumn::of(*found));
    }
  }
  fail("the codes have no column {}", name);
}

io::Json Explorer::galaxies(const Json& request) {
  const std::vector<Index> rows = rows_in(request, "rows", kPage);
  const io::CodesFile chosen = codes_.select(rows);
  Json columns{{"id", chosen.ids}};
  const io::Table table = io::side_by_side(
      io::select_columns(chosen.measurements,
                         {"type", "flags", "p_late", "p_bar", "p_ring", "p_merger", "p_disturbed"}),
      chosen.positions);
  for (const io::Column& column : table) {
    std::visit([&](const auto& cells) { columns[column.name] = cells; }, column.values);
  }
  columns["anomaly"] = atlas_.anomaly(chosen, atlas_.space.describe(chosen));
  return columns;
}

const ImageSource& Explorer::images() {
  if (!options_.images) {
    options_.images = images_of(codes_, options_.image_files);
  }
  return *options_.images;
}

Explorer::Answer Explorer::close_up(const Json& request) {
  const io::CodesFile chosen = codes_.select(rows_in(request, "rows", 1));
  std::unique_lock lock(images_mutex_);
  Gallery found = read_gallery(images(), chosen, codes_.ids, chosen.ids, {});
  lock.unlock();
  if (found.stamps.empty()) {
    fail("the image of this galaxy was not found");
  }
  const CloseUp view = close_up_of(std::move(found.stamps.begin()->second));
  return with_numbers(view.about, view.pixels);
}

io::Json Explorer::pictures(const Json& request) {
  const io::CodesFile chosen = codes_.select(rows_in(request, "rows", kPage));
  const std::scoped_lock lock(images_mutex_);
  Json urls = Json::array();
  const std::string lack = failure_of([&] {
    for (const Picture& picture : thumbnails_of(images(), chosen, codes_.ids)) {
      urls.push_back(picture.pixels.empty() ? "" : data_url(picture));
    }
  });
  return {{"urls", std::move(urls)}, {"lack", lack}};
}

io::Json Explorer::find(const Json& request) const {
  const auto row =
      io::IdMatcher(codes_.ids).find(std::string(io::trim(request.at("id").get<std::string>())));
  return {{"rows", row ? Members{*row} : Members()}};
}

io::Json Explorer::similar(const Json& request) const {
  const Descriptors& all = labeller_.directions();
  const Members examples = rows_in(request, "rows", kMaxLabelledAtOnce);
  const Members unlike = rows_in(request, "unlike", kMaxLabelledAtOnce);
  const std::vector<float> cosines =
      all.along(query_direction(all.select(examples), all.select(unlike)));
  io::Reals keys(cosines.size());
  std::ranges::transform(cosines, keys.begin(), std::negate());
  for (const Members* named : {&examples, &unlike}) {
    std::ranges::for_each(*named, [&](Index row) { keys[row] = NAN; });
  }
  return {{"rows", lowest_rows(keys, codes_.ids, kPage)}};
}

io::Json Explorer::strangest(const Json& request) const {
  return {{"rows", strangest_rows(codes_, anomaly_.get(), request.value("flagged", false), kPage)}};
}

/// With `rank`, also the galaxies with no label that are likeliest to have that one. With
/// `rows`, what a fit without their labels takes those galaxies for.
io::Json Explorer::learn(const Json& request) {
  constexpr Index kSuggestions = 24;
  const io::Categories labels = labels_.categories(request);
  const Labeller::Lesson lesson = labeller_.learn(labels, kSuggestions);
  Json answer{{"names", labels.names},
              {"confusion", lesson.confusion},
              {"suggested", lesson.suggested},
              {"sample", lesson.rest.as_json()},
              {"rows", Members()}};
  if (request.contains("rows") && lesson.discriminant) {
    for (const Index row : rows_in(request, "rows", kPage)) {
      const Index place = std::ranges::find(lesson.rows, row) - lesson.rows.begin();
      answer["taken_for"].push_back(place < std::ssize(lesson.rows)
                                        ? labels.names[lesson.discriminant->held_out[place]]
                                        : "");
    }
  }
  const Index wanted =
      std::ranges::find(labels.names, request.value("rank", "")) - labels.names.begin();
  if (wanted == std::ssize(labels.names)) {
    return answer;
  }
  if (!lesson.discriminant) {
    answer["rows"] =
        similar({{"rows", std::vector<std::size_t>(lesson.rows.begin(), lesson.rows.end())},
                 {"unlike", Members()}})["rows"];
    return answer;
  }
  const Discriminant& discriminant = *lesson.discriminant;
  io::Reals keys(codes_.ids.size());
#pragma omp parallel
  {
    std::vector<float> chances(labels.names.size());
#pragma omp for
    for (Index row = 0; row < std::ssize(keys); ++row) {
      discriminant.predict(labeller_.directions().row(row), chances);
      // By the odds, since the best probabilities all round to 1.
      const double own = std::exchange(chances[wanted], 0);
      keys[row] = labels.of[row] == io::Categories::kNone
                      ? std::reduce(chances.begin(), chances.end(), 0.0) / own
                      : NAN;
    }
  }
  const Members rows = lowest_rows(keys, codes_.ids, kPage);
  answer["rows"] = rows;
  answer["probability"] = std::get<io::Reals>(
      io::column_of<io::Reals>("", rows, [&](Index row) { return 1 / (1 + keys[row]); }).values);
  return answer;
}

Explorer::Answer Explorer::export_rows(const Json& request) {
  const Members rows = rows_in(request, "rows", std::ssize(codes_.ids));
  const auto of_rows = [&](const char* name, const io::Reals& values) {
    return io::column_of<io::Reals>(name, rows, [&](Index row) { return values[row]; });
  };
  io::Table table{io::column_of<io::Texts>("id", rows, [&](Index row) { return codes_.ids[row]; })};
  const io::Reals unknown(rows.size(), NAN);
  table = io::side_by_side(std::move(table), codes_.positions.empty()
                                                 ? io::Table{{"ra", unknown}, {"dec", unknown}}
                                                 : io::select_rows(codes_.positions, rows));
  for (const std::string& question : labels_.questions()) {
    const io::Categories labels = labels_.categories({{"question", question}});
    const std::string of = question == io::LabelJournal::kFirstQuestion ? "" : "_" + question;
    table.push_back(given_column("label" + of, labels, rows));
    if (const Labeller::Lesson lesson = labeller_.learn(labels, 0); lesson.discriminant) {
      io::Table spread = label_columns(labeller_.directions(), *lesson.discriminant, labels, rows);
      table.insert(table.end(), {{"likeliest_label" + of, std::move(spread[0].values)},
                                 {"probability" + of, std::move(spread[1].values)}});
    }
  }
  table.push_back(
      io::column_of<io::Integers>("cluster", rows, [&](Index row) { return clusters_[row]; }));
  table = io::side_by_side(
      std::move(table),
      io::select_rows(io::select_columns(codes_.measurements, {"type", "flags"}), rows));
  table.push_back(of_rows("anomaly", anomaly_.get()));
  if (!codes_.image_crcs.empty()) {
    table.push_back(io::column_of<io::Integers>("image_crc", rows,
                                                [&](Index row) { return codes_.image_crcs[row]; }));
  }
  return {"text/csv; charset=utf-8", io::format_csv(table)};
}

}  // namespace vqmorph
