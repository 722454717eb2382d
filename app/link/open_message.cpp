#include "app/link/open_message.h"

#include <QApplication>
#include <QJsonArray>
#include <QWindow>

#include "core/formats/raw/raw_layout.h"
#include "core/io/io_error.h"
#include "ui/main/main_window.h"

namespace loupe::app {
namespace {

constexpr const char* token_variable = "XDG_ACTIVATION_TOKEN";

/// As the flags spell it. A JSON number could not hold every size.
QJsonObject raw_object(const RawLayout& layout) {
    QJsonObject raw{{"dtype", QString::fromStdString(layout.dtype.name())},
                    {"big_endian", layout.is_big_endian},
                    {"offset", QString::number(layout.offset_bytes)},
                    {"order", layout.is_fortran_order ? "F" : "C"}};
    if (layout.shape) {
        QStringList sizes;
        for (const std::int64_t size : *layout.shape) sizes << QString::number(size);
        raw["shape"] = "(" + sizes.join(",") + ")";
    }
    return raw;
}

RawLayout raw_layout_in(const QJsonObject& raw) {
    RawLayout layout;
    read_raw_dtype(raw["dtype"].toString().toStdString(), layout);
    layout.is_big_endian = raw["big_endian"].toBool();
    if (raw.contains("shape")) read_raw_shape(raw["shape"].toString().toStdString(), layout);
    read_raw_offset(raw["offset"].toString("0").toStdString(), layout);
    read_raw_order(raw["order"].toString("C").toStdString(), layout);
    return layout;
}

ui::OpenRequest request_in(const QJsonObject& file) {
    ui::OpenRequest request{
        .path = path_from_text(QByteArray::fromPercentEncoding(file["path"].toString().toUtf8()).toStdString()),
        .view = file["view"].toString().toStdString(),
        .mode = ui::mode_named(file["mode"].toString().toStdString())};
    if (!request.path.is_absolute() && !is_elsewhere(request.path)) throw_invalid("a path must be absolute");
    if (file.contains("mode") && !request.mode) throw_invalid("this window does not know that mode");
    if (file.contains("tensor")) request.tensor_name = file["tensor"].toString().toStdString();
    request.compares = file["compare"].toBool();
    request.options.follows_external = file["follow_external"].toBool();
    if (file.contains("raw")) request.options.raw = raw_layout_in(file["raw"].toObject());
    return request;
}

/// Wayland lets a window come to the front only with the token of the start that asked for it.
void adopt_activation_token(const QJsonObject& message) {
    // Qt takes it from the environment, at the next activation.
    if (const QString token = message["activation_token"].toString(); !token.isEmpty())
        qputenv(token_variable, token.toUtf8());
}

}  // namespace

bool can_be_sent(const ui::OpenRequest& request) {
    // The running window may have other credentials than this start's variables give.
    const std::string text = path_text(request.path);
    if (text.starts_with("s3://") || text.starts_with("hf://")) return false;
    const std::string path = path_text(request.path.lexically_normal());
    return !path.starts_with("/dev/fd/") && !path.starts_with("/dev/std") && !path.starts_with("/proc/");
}

QJsonObject open_message(const std::vector<ui::OpenRequest>& requests) {
    QJsonArray files;
    for (const ui::OpenRequest& request : requests) {
        std::error_code unknown;
        // A file's name need not be UTF-8, which JSON is.
        const QByteArray path = QByteArray::fromStdString(
            path_text(is_elsewhere(request.path) ? request.path : std::filesystem::absolute(request.path, unknown)));
        QJsonObject file{{"path", QString::fromLatin1(path.toPercentEncoding("/"))},
                         {"view", QString::fromStdString(request.view)},
                         {"follow_external", request.options.follows_external}};
        if (request.tensor_name) file["tensor"] = QString::fromStdString(*request.tensor_name);
        if (request.compares) file["compare"] = true;
        if (request.mode) file["mode"] = ui::name_of(*request.mode);
        if (request.options.raw) file["raw"] = raw_object(*request.options.raw);
        files.append(file);
    }
    return {{"files", files}, {"activation_token", qEnvironmentVariable(token_variable)}};
}

std::vector<ui::OpenRequest> requests_in(const QJsonObject& message) {
    const QJsonArray files = message["files"].toArray();
    if (files.isEmpty()) throw_invalid("the request names no file");
    std::vector<ui::OpenRequest> requests;
    for (const auto& file : files) requests.push_back(request_in(file.toObject()));
    return requests;
}

void take_files(WindowLink& link, QObject& context, ui::MainWindow& window) {
    const auto open = [&window](const QJsonObject& message) -> std::function<void()> {
        if (!window.can_take_files()) throw Error(ErrorKind::Conflict, "this window is busy");
        return [&window, message, requests = requests_in(message)] {
            window.open(requests);
            adopt_activation_token(message);
            window.come_to_front();
        };
    };
    link.serve(context, {{"open", open}});
    link.claim();
    // Once the window that listened has gone, the next one in use takes over.
    QObject::connect(qApp, &QApplication::focusWindowChanged, &context, [&link](const QWindow* focused) {
        if (focused != nullptr) link.claim();
    });
}

}  // namespace loupe::app
