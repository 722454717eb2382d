#include "core/formats/text_table/text_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/formats/foreign.h"
#include "core/formats/text.h"
#include "core/formats/text_table/encoding.h"
#include "core/formats/text_table/table_export.h"
#include "core/formats/text_table/table_source.h"
#include "core/io/io_error.h"
#include "core/source/memory_source.h"

namespace loupe::text_table {
namespace {

constexpr const char* why_read_only = "a text table cannot be saved; export it, as .npy for one, and edit that";

class TableContainer final : public Container {
public:
    explicit TableContainer(const InputPtr& input)
        : table_(std::make_shared<Table>(Table::survey(narrow_text(input->file())))),
          values_(table_values(table_, input->cache())),
          row_labels_(row_labels(table_, input->cache())) {}

    void list(const std::string& group, const std::function<void(Entry)>& found,
              const std::stop_token& /*stop*/) const override {
        check_name(group);
        found({.dtype_name = values_->dtype().name(), .shape = values_->shape()});
    }

    StoredTensor open(const std::string& name) const override {
        check_name(name);
        return {.storage = values_,
                .layout = Layout::row_major(values_->shape()),
                .storage_text = fmt::format("text, separated by {}{}", separator_name(heading().dialect.separator),
                                            table_->has_decimal_comma ? ", with decimal commas" : ""),
                .read_only_reason = why_read_only,
                .warning = table_->warning};
    }

    std::vector<Attribute> attributes(const std::string& name) const override {
        check_name(name);
        std::vector<Attribute> all;
        const auto add_lines = [&](const char* key, const std::vector<std::string>& lines) {
            if (!lines.empty()) all.push_back(Attribute::of_text(key, fmt::format("{}", fmt::join(lines, "\n"))));
        };
        add_lines("title", heading().titles);
        add_lines("comments", heading().comments);
        add_lines("footer", table_->footers);
        if (!heading().units.empty()) all.push_back(Attribute::of_values("units", of_columns(heading().units)));
        if (!heading().names.empty() && !table_->holds_records())
            all.push_back({"columns", Attribute::of_values("", of_columns(heading().names)).value});
        if (table_->row_count > 0) all.push_back({"first row", fmt::format("line {}", heading().first_row.line)});
        if (table_->empty_row_count > 0)
            all.push_back({"passed over", counted(table_->empty_row_count, "row") + " of empty cells"});
        return all;
    }

    std::vector<AxisInfo> axes(const std::string& name) const override {
        check_name(name);
        std::vector<AxisInfo> all{{.coordinates = row_labels_}};
        if (row_labels_ && !heading().names.empty()) all[0].name = heading().names[table_->first_column - 1];
        if (!table_->holds_records()) all.emplace_back();
        if (!table_->holds_records() && !heading().names.empty())
            all[1].coordinates = std::make_shared<MemorySource>(of_columns(heading().names));
        return all.front().coordinates || all.back().coordinates ? all : std::vector<AxisInfo>{};
    }

    std::string obstacle(const StructureEdit& /*edit*/) const override { return why_read_only; }

    void save(const Changes& changes, Transaction& /*transaction*/, Progress& /*progress*/) const override {
        if (!changes.values.empty() || !changes.structure.empty())
            throw Error(ErrorKind::NotImplemented, why_read_only);
    }

private:
    const Heading& heading() const { return table_->heading; }

    Tensor of_columns(const std::vector<std::string>& texts) const {
        const std::vector<std::string> kept(texts.begin() + static_cast<std::ptrdiff_t>(table_->first_column),
                                            texts.end());
        return Tensor::from_data_and_shape(kept, Shape{kept.size()});
    }

    void check_name(const std::string& name) const {
        if (name.empty()) return;
        throw Error(ErrorKind::NotFound,
                    fmt::format("{}: there is no tensor '{}': a text table has no name", table_->text->name(), name));
    }

    std::shared_ptr<const Table> table_;
    SourcePtr values_;
    SourcePtr row_labels_;
};

bool is_table(const Input& input) {
    constexpr std::int64_t looked_at_bytes = 1 << 18;
    if (name_foreign_file(*input.file())) return false;
    const BytesPtr text = narrow_text(input.file(), looked_at_bytes);
    const std::string start = text->read_start(looked_at_bytes);
    // Its name can only decide whether words alone are a table, and whether a fault gets a message about its line.
    const std::string extension = lower_case(path_text(input.path().extension()));
    const bool is_named_so = extension == ".csv" || extension == ".tsv";
    const std::string_view head = std::string_view(start).substr(0, 4096);
    const auto control_count = std::ranges::count_if(head, [](const char& c) { return !is_text({&c, 1}); });
    if (head.empty() || control_count > (is_named_so ? std::ssize(head) / 32 : 0)) return false;
    if (is_named_so) return true;
    return Sample::sniff(*bytes_in_memory(start, input.name())).looks_like_data();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Format::open sets the signature.
std::unique_ptr<Container> open_table(InputPtr input) {
    return std::make_unique<TableContainer>(input);
}

}  // namespace
}  // namespace loupe::text_table

namespace loupe {

Format text_table_format() {
    return {"Text table",           "csv tsv txt dat", text_table::is_table,
            text_table::open_table, nullptr,           &text_table::exporter};
}

}  // namespace loupe
