#include "app/opened_file.h"

#include <fmt/core.h>

#include "app/terminal.h"
#include "core/document/names.h"
#include "core/document/residency.h"
#include "core/document/view_facts.h"

namespace loupe::app {
namespace {

OpenOptions with_cache(const Options& options) {
    OpenOptions opening = options.opening;
    if (!opening.cache) opening.cache = std::make_shared<ChunkCache>(options.resources.memory_bytes);
    if (options.resources.device.kind != DeviceChoice::Kind::Cpu)
        opening.open_gpu_memory = options.resources.gpus.open_memory;
    return opening;
}

}  // namespace

OpenedFile::OpenedFile(const Options& options, const Address& address)
    : options_(options),
      tensor_name_(address.tensor_name ? address.tensor_name : options.tensor_name),
      document_(Document::open(address.path, with_cache(options))) {
    tell_about("", document_->opening_note());
}

OpenTensor OpenedFile::open_tensor() const {
    return open_tensor(tensor_name_);
}

OpenTensor OpenedFile::open_tensor(const std::optional<std::string>& name) const {
    OpenTensor tensor = find_tensor(name);
    use_chosen_device(*tensor.draft);
    tell_about(tensor.name, tensor.warning);
    return tensor;
}

OpenTensor OpenedFile::peek(const std::string& name) const {
    OpenTensor tensor = peek_tensor(*document_, name);
    use_chosen_device(*tensor.draft);
    tell_about(tensor.name, tensor.warning);
    return tensor;
}

// `auto` stays on the CPU. It reads each value from the file once anyway, and rearranges it in less time than the way
// to a GPU and back would take, let alone starting CUDA.
void OpenedFile::use_chosen_device(Draft& draft) const {
    if (const Resources& resources = options_.resources; resources.device.kind == DeviceChoice::Kind::Cuda) {
        stream_through(resources.gpus.open_chosen(resources.device.index), draft);
    }
}

Subtree OpenedFile::named_subtree() const {
    Subtree subtree = Subtree::of(*document_->container(), tensor_name_.value_or(""), {});
    if (subtree.tensors.empty() && subtree.groups.empty())
        throw_with_suggestions({ErrorKind::NotFound, "there is no tensor '" + tensor_name_.value() + "'"},
                               *tensor_name_);
    return subtree;
}

std::optional<std::string> OpenedFile::named_tensor() const {
    if (!tensor_name_) return std::nullopt;
    try {
        return document_->open_tensor(*tensor_name_).name;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        if (Subtree::of(*document_->container(), *tensor_name_, {}).tensors.empty())
            throw_with_suggestions(error, *tensor_name_);
        return std::nullopt;
    }
}

void OpenedFile::tell_about(const std::string& tensor_name, const std::string& remark) const {
    if (remark.empty()) return;
    tell(fmt::format("{}: {}{}{}", document_->name(), tensor_name, tensor_name.empty() ? "" : ": ", remark));
}

void OpenedFile::throw_with_suggestions(const Error& error, const std::string& name) const {
    const std::vector<Entry> all = document_->tensors();
    const std::vector<Entry> near = entries_named_like(all, name);
    const std::vector<Entry> inside = Subtree::of(*document_->container(), name, {}).tensors;
    std::string message = error.what();
    if (inside.size() == 1 && !inside.front().error.empty()) {
        message += "; '" + inside.front().name + "' cannot be read: " + inside.front().error;
    } else if (!inside.empty()) {
        message += "; it holds " + some_names(inside);
    } else if (!near.empty()) {
        message += "; did you mean " + some_names(near) + "?";
    } else if (all.size() == 1) {
        message += "; leave out the name";
    } else if (!all.empty()) {
        message += "; the file holds " + some_names(all);
    }
    throw Error(error.kind(), message);
}

OpenTensor OpenedFile::find_tensor(const std::optional<std::string>& name) const {
    if (!name) return document_->open_tensor(document_->only_tensor_name());
    try {
        return document_->open_tensor(*name);
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::NotFound) throw_with_suggestions(error, *name);
        throw;
    }
}

}  // namespace loupe::app
