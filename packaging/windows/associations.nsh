; RegisterFileTypes and UnregisterFileTypes. CMake writes file_types.nsh from packaging/FileTypes.cmake.
!include file_types.nsh

!define CLASSES "Software\Classes"
!define APPLICATION "${CLASSES}\Applications\tensorloupe-window.exe"
!define CAPABILITIES "Software\Tensorloupe\Capabilities"
!define CHOICES "Software\Microsoft\Windows\CurrentVersion\Explorer\FileExts"
!define OPEN_COMMAND '"${WINDOW}" "%1"'

!macro RegisterType ID DESCRIPTION
  WriteRegStr HKCU "${CLASSES}\Tensorloupe.${ID}" "" "${DESCRIPTION}"
  WriteRegStr HKCU "${CLASSES}\Tensorloupe.${ID}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\Tensorloupe.${ID}\shell\open\command" "" '${OPEN_COMMAND}'
!macroend

!macro UnregisterType ID DESCRIPTION
  DeleteRegKey HKCU "${CLASSES}\Tensorloupe.${ID}"
!macroend

!macro RegisterExtension ID EXTENSION ROLE
  WriteRegStr HKCU "${CLASSES}\${EXTENSION}\OpenWithProgids" "Tensorloupe.${ID}" ""
  WriteRegStr HKCU "${APPLICATION}\SupportedTypes" "${EXTENSION}" ""
  WriteRegStr HKCU "${CAPABILITIES}\FileAssociations" "${EXTENSION}" "Tensorloupe.${ID}"
  !if ${ROLE} == claim
    ; Another program may be the default for this user, for the machine, or by a choice in Explorer.
    ReadRegStr $0 HKCU "${CLASSES}\${EXTENSION}" ""
    ReadRegStr $1 HKLM "${CLASSES}\${EXTENSION}" ""
    ReadRegStr $2 HKCU "${CHOICES}\${EXTENSION}\UserChoice" ProgId
    ${If} "$0$1$2" == ""
      WriteRegStr HKCU "${CLASSES}\${EXTENSION}" "" "Tensorloupe.${ID}"
    ${EndIf}
  !endif
!macroend

!macro UnregisterExtension ID EXTENSION ROLE
  ReadRegStr $0 HKCU "${CLASSES}\${EXTENSION}" ""
  ${If} $0 == "Tensorloupe.${ID}"
    DeleteRegValue HKCU "${CLASSES}\${EXTENSION}" ""
  ${EndIf}
  DeleteRegValue HKCU "${CLASSES}\${EXTENSION}\OpenWithProgids" "Tensorloupe.${ID}"
  DeleteRegKey /ifempty HKCU "${CLASSES}\${EXTENSION}\OpenWithProgids"
  DeleteRegKey /ifempty HKCU "${CLASSES}\${EXTENSION}"
!macroend

; A double click always enters a folder, so these get an entry in their context menu.
!macro RegisterFolder ID EXTENSION
  WriteRegStr HKCU "${CLASSES}\Directory\shell\Tensorloupe${EXTENSION}" "" "Open in Tensorloupe"
  WriteRegStr HKCU "${CLASSES}\Directory\shell\Tensorloupe${EXTENSION}" Icon "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\Directory\shell\Tensorloupe${EXTENSION}" AppliesTo 'System.FileName:"*${EXTENSION}"'
  WriteRegStr HKCU "${CLASSES}\Directory\shell\Tensorloupe${EXTENSION}\command" "" '${OPEN_COMMAND}'
!macroend

!macro UnregisterFolder ID EXTENSION
  DeleteRegKey HKCU "${CLASSES}\Directory\shell\Tensorloupe${EXTENSION}"
!macroend

!macro TellExplorer
  !define /ifndef SHCNE_ASSOCCHANGED 0x08000000
  System::Call "shell32::SHChangeNotify(i ${SHCNE_ASSOCCHANGED}, i 0, p 0, p 0)"
!macroend

!macro RegisterFileTypes
  !insertmacro ForEachFileType Register
  WriteRegStr HKCU "${APPLICATION}" FriendlyAppName Tensorloupe
  WriteRegStr HKCU "${APPLICATION}\shell\open\command" "" '${OPEN_COMMAND}'
  ; For "Default apps" in Settings.
  WriteRegStr HKCU "${CAPABILITIES}" ApplicationName Tensorloupe
  WriteRegStr HKCU "${CAPABILITIES}" ApplicationDescription "${SUMMARY}"
  WriteRegStr HKCU "Software\RegisteredApplications" Tensorloupe "${CAPABILITIES}"
  !insertmacro TellExplorer
!macroend

!macro UnregisterFileTypes
  !insertmacro ForEachFileType Unregister
  DeleteRegKey HKCU "${APPLICATION}"
  DeleteRegValue HKCU "Software\RegisteredApplications" Tensorloupe
  DeleteRegKey HKCU "${CAPABILITIES}"
  DeleteRegKey /ifempty HKCU "Software\Tensorloupe"
  !insertmacro TellExplorer
!macroend
