#pragma once

#include <QDebug>
#include <QJsonDocument>
#include <QJsonValue>
#include <QProcess>

#include <filesystem>

namespace loupe::test {

/// How a run of the program ended.
struct Answer {
    /// -1 if it crashed or hung.
    int status = -1;
    QString output;
    QString errors;

    /// A field of the JSON in the output.
    QJsonValue operator[](const char* key) const { return QJsonDocument::fromJson(output.toUtf8())[key]; }

    /// Whether it told an error with these words, and nothing else. If not, it logs what it got.
    bool is_refusal(const QString& words) const {
        if (status == 2 && output.isEmpty() && errors.contains(words)) return true;
        qWarning() << status << output << errors;
        return false;
    }
};

inline Answer run_program(const QStringList& arguments, const std::filesystem::path& folder = {},
                          const QString& program = LOUPE_PROGRAM) {
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(folder.string()));
    process.start(program, arguments);
    if (!process.waitForFinished() || process.exitStatus() != QProcess::NormalExit) return {};
    return {process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()};
}

}  // namespace loupe::test
