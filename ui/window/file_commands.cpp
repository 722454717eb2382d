#include "ui/window/file_commands.h"

#include <QApplication>
#include <QFileDialog>
#include <QFileOpenEvent>
#include <QStandardPaths>

#include "core/document/address.h"
#include "core/remote/download.h"
#include "core/remote/url.h"
#include "ui/common/text.h"
#include "ui/models/places.h"
#include "ui/models/sample.h"
#include "ui/panels/form_dialog.h"
#include "ui/panels/raw_dialog.h"
#include "ui/window/dialogs.h"

namespace loupe::ui {

FileCommands::FileCommands(QWidget& window, Services& services, Workspace& workspace, Tasks& tasks)
    : window_(window), services_(services), workspace_(workspace), tasks_(tasks) {
    qApp->installEventFilter(this);
    connect(&workspace, &Workspace::document_added, this, [this](const std::shared_ptr<Document>& document) {
        const Input& input = *document->input();
        if (input.live()) return;
        services_.settings.add_recent_file(path_text(document->path()) + (input.remote() && !input.file() ? "/" : ""));
    });
    connect(&workspace, &Workspace::needs_download, this, &FileCommands::offer_download);
}

void FileCommands::open(const QStringList& paths) {
    std::vector<OpenRequest> requests;
    for (const QString& path : paths) requests.push_back({.path = path_of(path)});
    workspace_.open(requests);
}

QString FileCommands::last_folder() const {
    for (const QString& recent : services_.settings.recent_files()) {
        if (const auto folder = local_folder_of(path_of(recent)); !folder.empty()) return path_text(folder);
    }
    return {};
}

void FileCommands::ask_open_url() {
    QStringList earlier = services_.settings.recent_files();
    earlier.removeIf([](const QString& recent) { return !is_elsewhere(path_of(recent)); });
    FormDialog::ask(&window_,
                    {"Open a URL",
                     "https://host/file, s3://bucket/key or hf://owner/model. Only what you look at is fetched.",
                     {{"URL", {}, earlier}},
                     [this](const std::vector<std::string>& answers, const FormDialog::Ended& ended) {
                         const std::string url = text_of(answers[0]).trimmed().toStdString();
                         if (!remote::is_url(url)) throw_invalid("a URL starts with http://, https://, s3:// or hf://");
                         ended(nullptr);
                         const Address address = Address::parse(url);
                         workspace_.open({{.path = address.path, .tensor_name = address.tensor_name}});
                     }});
}

void FileCommands::offer_download(const std::filesystem::path& url, const QString& message) {
    const auto download = [this, url] {
        const QString name = text_of(remote::percent_decoded(shown_address(url))).section('/', -1);
        const QString folder = QStandardPaths::writableLocation(QStandardPaths::DownloadLocation);
        const QString target = ask_target(window_, "Download", folder + "/" + name, {});
        if (target.isEmpty()) return;
        tasks_.start(
            "Downloading " + name,
            [url, target](Progress& progress) {
                remote::download(path_text(url).toStdString(), path_of(target), progress);
            },
            [this, target](const Error* error) {
                if (error == nullptr) return open({target});
                if (error->kind() != ErrorKind::Cancelled) emit failed(error->what());
            });
    };
    emit failed(message, {{"Download…", download}});
}

void FileCommands::ask_open() {
    open(QFileDialog::getOpenFileNames(&window_, "Open", last_folder(), tensor_file_filters()));
}

void FileCommands::ask_open_folder() {
    const QString folder = QFileDialog::getExistingDirectory(&window_, "Open a Zarr Store or a Model", last_folder());
    if (!folder.isEmpty()) open({folder});
}

void FileCommands::ask_open_raw() {
    const QString path = QFileDialog::getOpenFileName(&window_, "Open as Raw Bytes", last_folder());
    if (!path.isEmpty()) ask_layout(path_of(path));
}

void FileCommands::ask_layout(const std::filesystem::path& path) {
    last_layout_.shape.reset();
    auto* dialog = new RawDialog(&window_, services_, path, last_layout_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, path] {
        last_layout_ = dialog->chosen();
        workspace_.open({{.path = path, .options = {.raw = last_layout_}}});
    });
    dialog->open();
}

void FileCommands::open_sample(Mode mode) {
    const BuiltInSample& sample = built_in_samples()[static_cast<std::size_t>(mode)];
    const std::filesystem::path path = path_of(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
                                               "/tensorloupe/samples.safetensors");
    tasks_.start(
        "Making the samples", [path](Progress& progress) { write_samples(path, progress); },
        [this, path, &sample](const Error* error) {
            if (error != nullptr) return emit failed(error->what());
            workspace_.open({{.path = path, .tensor_name = sample.tensor_name, .mode = sample.mode}});
            emit noted(sample.hint);
        });
}

bool FileCommands::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() != QEvent::FileOpen) return false;
    const QString path = static_cast<QFileOpenEvent*>(event)->file();
    if (!path.isEmpty()) open({path});
    return true;
}

void FileCommands::offer_raw(const std::filesystem::path& path, const QString& message) {
    // The message ends in the flags that do the same on the command line.
    emit failed(message.section("; to read bare elements", 0, 0),
                {{"Open as raw bytes…", [this, path] { ask_layout(path); }}});
}

Offers FileCommands::external_offers(const std::shared_ptr<Document>& document) {
    if (!document || !document->input()->has_refused_external()) return {};
    return {{"Read files outside its folder", [this, open = std::weak_ptr(document)] {
                 const auto still_open = open.lock();
                 if (!still_open) return;
                 OpenOptions options = still_open->input()->options();
                 options.follows_external = true;
                 emit reopening_requested(still_open, options);
             }}};
}

}  // namespace loupe::ui
