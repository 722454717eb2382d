#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/commands.h"
#include "core/document/address.h"
#include "core/document/document.h"
#include "core/document/subtree.h"

namespace loupe::app {

/// The file that a subcommand works on, and the tensor or group that the user named in it.
class OpenedFile {
public:
    /// `options` outlives it.
    OpenedFile(const Options& options, const Address& address);

    const Options& options() const { return options_; }
    Document& document() const { return *document_; }
    const std::optional<std::string>& tensor_name() const { return tensor_name_; }

    /// The named tensor, or else the file's only one. It tells of the tensor's warning.
    OpenTensor open_tensor() const;
    /// The same for another name than the one that the user gave first.
    OpenTensor open_tensor(const std::optional<std::string>& name) const;
    /// Any tensor, only to be read: it does not stay open in the document.
    OpenTensor peek(const std::string& name) const;
    void use_chosen_device(Draft& draft) const;

    /// The named tensor, or those in the named group, or all. Throws NotFound, with suggestions, if there are none.
    Subtree named_subtree() const;
    /// The tensor's name, if the user gave one and not that of a group. It lists the file only if it must.
    std::optional<std::string> named_tensor() const;

    /// Tells of a tensor on the standard error, unless there is nothing to tell.
    void tell_about(const std::string& tensor_name, const std::string& remark) const;

    /// Runs `action`, whose errors point into `text`.
    template <class Action>
    std::invoke_result_t<Action> in_typed_text(const std::string& text, Action action) const {
        try {
            return action();
        } catch (const Error& error) {
            throw TypedTextError(error.about(document_->name()), text);
        }
    }

private:
    [[noreturn]] void throw_with_suggestions(const Error& error, const std::string& name) const;
    OpenTensor find_tensor(const std::optional<std::string>& name) const;

    const Options& options_;
    std::optional<std::string> tensor_name_;
    std::shared_ptr<Document> document_;
};

}  // namespace loupe::app
