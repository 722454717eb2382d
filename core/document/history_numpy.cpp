#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "core/document/history.h"
#include "core/document/history_text.h"
#include "core/edit/statement.h"
#include "core/formats/python_loader.h"
#include "core/io/io_error.h"
#include "core/tensor/literal.h"

namespace loupe {
namespace {

class NumpyHistoryWriter {
public:
    NumpyHistoryWriter(const Format& format, const HistoryCopy& history) : format_(format), history_(history) {}

    std::string program() {
        for (const auto& record : history_.steps) write(*record);
        std::string text = fmt::format("{}\n\n", fmt::join(imports_, "\n"));
        if (history_.saved_count + history_.undone_count > 0)
            text += "# These steps are for the file as it was before they were saved.\n";
        return text + "tensors = {}\n" + (has_attributes_ ? "attributes = {}\n" : "") + lines_;
    }

private:
    static std::string slot(const std::string& name) { return "tensors[" + quoted_utf8(name) + "]"; }

    void use(DType dtype) {
        if (needs_ml_dtypes(dtype)) imports_.insert("import ml_dtypes  # Gives NumPy the narrow dtypes.");
    }

    /// Leaves a writable copy in `variable`.
    void load(const Format& format, PythonRequest request, const std::string& variable) {
        if (format.python_loader == nullptr)
            throw Error(ErrorKind::NotImplemented, fmt::format("Python has no library for the format {}", format.name));
        request.region = Region::all(request.shape);
        request.dropped.resize(request.shape.dims().size());
        const PythonLoader loader = format.python_loader(request);
        imports_.insert(loader.imports.begin(), loader.imports.end());
        use(request.dtype);
        lines_ += loader.lines + variable + " = np.array(x, np.asarray(x).dtype.newbyteorder('='))\n";
        in_x_ = nullptr;
    }

    /// Leaves the step's tensor in `x`.
    void fetch(const StepRecord& record) {
        const TensorIdentity* const identity = record.tensor->identity.get();
        if (names_.try_emplace(identity, record.step.name).second) {
            const ViewMap& map = record.tensor->map;
            load(format_,
                 {.path = path_text(history_.first_path),
                  .name = record.original_name.value(),
                  .dtype = map.dtype().value(),
                  .shape = map.shape(),
                  .raw = history_.input->options().raw},
                 "x = " + slot(record.step.name));
        } else if (in_x_ != identity) {
            lines_ += "x = " + slot(record.step.name) + "\n";
        }
        in_x_ = identity;
    }

    void write_statement(const StepRecord& record) {
        if (const auto& loaded = record.loaded) {
            load(*loaded->format,
                 {path_text(loaded->path), loaded->name, loaded->values->dtype(), loaded->values->shape()}, "loaded");
        }
        const bool adds = record.step.kind == Step::Kind::Add;
        if (!adds) fetch(record);
        const Statement statement = Statement::parse(adds ? "x = " + record.step.text : record.step.text);
        lines_ +=
            statement.to_numpy(adds ? ViewMap({0}, DType::Float32) : record.tensor->map, record.loaded ? "loaded" : "");
        if (statement.is_replacement()) {
            lines_ += slot(record.step.name) + " = x\n";
            in_x_ = note_made(record, record.step.name);
        }
    }

    const TensorIdentity* note_made(const StepRecord& record, const std::string& name) {
        const OpenTensor& made = *record.rearrangements.front()->made;
        use(made.map.dtype().value());
        names_[made.identity.get()] = name;
        return made.identity.get();
    }

    void write_move(const StepRecord& record) {
        const Step& step = record.step;
        const bool is_group = record.rearrangements.front()->entry.is_group;
        const bool renames = step.kind == Step::Kind::Rename;
        lines_ += renames ? fmt::format("# Rename {} to {}\n", quoted_utf8(step.name), quoted_utf8(step.text))
                          : fmt::format("# Delete {}\n", quoted_utf8(step.name));
        std::map<std::string, const TensorIdentity*> meant;
        for (const auto& [identity, name] : names_) {
            if (is_group ? is_within(name, step.name) : name == step.name) meant[name] = identity;
        }
        for (const auto& [name, identity] : meant) {
            if (renames) {
                names_[identity] = step.text + name.substr(step.name.size());
                lines_ += fmt::format("{} = tensors.pop({})\n", slot(names_[identity]), quoted_utf8(name));
            } else {
                names_.erase(identity);
                lines_ += "del " + slot(name) + "\n";
            }
        }
    }

    void write_attribute(const StepRecord& record) {
        std::string value = "None";
        if (const SourcePtr& values = record.rearrangements.front()->edit.values) {
            const Tensor held = values->read_all();
            const DType dtype = held.dtype();
            std::vector<std::string> items;
            for (std::int64_t i = 0; i < held.view().size(); ++i) {
                const Scalar item = Scalar::from_bytes(dtype, held.view().data() + i * dtype.item_bytes());
                const std::string text = item.to_string();
                const bool is_special = dtype.kind() == DType::Kind::Float && text.find('n') != std::string::npos;
                items.push_back(is_special ? "float('" + text + "')" : text);
            }
            value = held.shape().ndim() == 0 ? items.front() : fmt::format("[{}]", fmt::join(items, ", "));
            if (held.shape().ndim() > 1) value = fmt::format("np.reshape({}, {})", value, held.shape().to_string());
        }
        has_attributes_ = true;
        lines_ += fmt::format("attributes[{}, {}] = {}\n", quoted_utf8(record.step.name), quoted_utf8(record.step.text),
                              value);
    }

    void write(const StepRecord& record) {
        switch (record.step.kind) {
            case Step::Kind::Statement:
            case Step::Kind::Add: return write_statement(record);
            case Step::Kind::Rename:
            case Step::Kind::Delete: return write_move(record);
            case Step::Kind::Duplicate:
                fetch(record);
                note_made(record, record.step.text);
                lines_ += slot(record.step.text) + " = x.copy()\n";
                return;
            case Step::Kind::SetAttribute:
            case Step::Kind::RemoveAttribute: return write_attribute(record);
        }
    }

    const Format& format_;
    const HistoryCopy& history_;
    std::set<std::string> imports_{"import numpy as np"};
    std::string lines_;
    /// The keys of `tensors`.
    std::map<const TensorIdentity*, std::string> names_;
    const TensorIdentity* in_x_ = nullptr;
    bool has_attributes_ = false;
};

}  // namespace

std::string history_as_numpy(const Document& document) {
    return NumpyHistoryWriter(document.format(), document.copy_history()).program();
}

}  // namespace loupe
