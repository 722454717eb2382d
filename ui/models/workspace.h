#pragma once

#include <QObject>

#include <deque>
#include <map>

#include "core/document/document.h"
#include "ui/common/services.h"
#include "ui/models/presentation.h"

namespace loupe::ui {

/// What to open, and how to show it.
struct OpenRequest {
    std::filesystem::path path;
    /// Without one, the file's most telling tensor.
    std::optional<std::string> tensor_name;
    std::string view;
    /// Without one, the mode that suits the view.
    std::optional<Mode> mode;
    /// It needs no cache.
    OpenOptions options;
    /// Whether it and its neighbour, which says so too, open as a comparison.
    bool compares = false;
    /// In place of opening the path.
    std::shared_ptr<Document> document;
    /// In place of showing a tensor. It is not called if the file does not open.
    std::function<void(const std::shared_ptr<Document>&)> then;
};

/// A tensor of an open file that the user chose.
struct Pick {
    std::shared_ptr<Document> document;
    std::string name;
    /// A tensor that was only browsed to gives way to the next.
    bool keep = false;
    /// An element to go to.
    std::optional<Dims> cell;
    /// Or one to show, by its place in the storage.
    std::optional<std::int64_t> storage_position;
    /// Whether a failure goes untold.
    bool may_fail = false;
};

/// The open files. It opens files and their tensors in the background.
class Workspace : public QObject {
    Q_OBJECT

public:
    using Tensors = std::map<std::string, OpenTensor>;
    struct Reloading {
        /// Whether the unsaved steps are taken again on the new file.
        bool keeps_edits = true;
        /// If not, it fails unless all the tensors open.
        bool may_lose_tensors = true;
        /// Nothing keeps the document's.
        std::optional<OpenOptions> options;
        /// Asked once the new file is read. While it holds, the reload ends as Cancelled.
        std::function<bool()> is_in_use;
    };

    explicit Workspace(Services& services) : services_(services) {}

    const std::vector<std::shared_ptr<Document>>& documents() const { return documents_; }
    bool is_opening() const { return !waiting_.empty(); }

    /// One after another, so that they appear in order. A file that is open already is shown again, or read anew
    /// if another program has changed it. Unsaved edits then stay open beside it. The status bar shows a slow one, and
    /// can cancel it together with those that wait.
    void open(const std::vector<OpenRequest>& requests);
    /// Only the latest pick delivers.
    void pick(const Pick& pick);
    /// Gives those of the tensors that can be opened. For each document, only the latest call delivers.
    void open_tensors(const std::shared_ptr<Document>& document, const std::vector<std::string>& names,
                      const std::function<void(const Tensors&)>& opened);
    /// Reads the file anew, and these tensors. It fails if the document is edited meanwhile. `ended` gets null for
    /// success, after `document_replaced`.
    void reload(const std::shared_ptr<Document>& document, const std::vector<std::string>& names, const Reloading& how,
                const std::function<void(const Error*)>& ended);
    bool is_reloading(const Document& document) const { return reloading_.contains(&document); }
    void close(std::shared_ptr<Document> document);

signals:
    void document_added(const std::shared_ptr<loupe::Document>& document);
    void document_closed(const loupe::Document& document);
    void document_replaced(const loupe::Document& document, const std::shared_ptr<loupe::Document>& successor,
                           const loupe::ui::Workspace::Tensors& tensors);
    /// `place` is the request's position among those that were opened together.
    void opened(const std::shared_ptr<loupe::Document>& document, const loupe::OpenTensor& tensor,
                const loupe::ui::OpenRequest& request, int place);
    void picked(const loupe::ui::Pick& pick, const loupe::OpenTensor& tensor);
    /// The document is null if the file did not open.
    void failed(const QString& message, const std::shared_ptr<loupe::Document>& document);
    /// In place of `failed`, for a file that is of no known format.
    void unrecognised(const std::filesystem::path& path, const QString& message);
    /// In place of `failed`, for a file that its server gives only as a whole.
    void needs_download(const std::filesystem::path& url, const QString& message);
    /// Of an interrupted save that opening has dealt with.
    void noted(const QString& note);
    void opening_started();
    /// It is this file's turn.
    void reading(const QString& file_name);
    void opening_ended();

private:
    struct Outcome;

    void open_next();
    void finish_opening(const Outcome& outcome);

    Services& services_;
    std::vector<std::shared_ptr<Document>> documents_;
    std::deque<OpenRequest> waiting_;
    int opened_count_ = 0;
    Scan opening_{services_.background, services_.scans};
    Job picking_;
    std::map<const Document*, Job> reopening_;
    std::map<const Document*, Job> reloading_;
};

}  // namespace loupe::ui
