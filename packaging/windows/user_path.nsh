; AddToUserPath and RemoveFromUserPath. They overwrite $0 to $9.
;
; A string of NSIS holds 1,024 characters, so a longer PATH that passed through one would be lost. It stays in a buffer
; instead, between two more semicolons, where every entry can be found as ";entry;".
!include WinMessages.nsh

!define /ifndef HKEY_CURRENT_USER 0x80000001
!define /ifndef ERROR_FILE_NOT_FOUND 2
!define KEY_QUERY_AND_SET_VALUE 3
!define TYPE_EXPAND_SZ 2
; A variable holds at most 32,767 characters. The rest of the buffer is for the new entry.
!define PATH_BYTES 65536
!define BUFFER_BYTES 70000

; Leaves the open key in $9, the buffer in $8, the value's type in $7, the place of FOLDER or 0 in $6, and 0 in $5
; unless the PATH could not be read.
!macro OpenUserPath FOLDER
  System::Alloc ${BUFFER_BYTES}
  Pop $8
  System::Call 'kernel32::lstrcatW(p r8, w ";")'
  IntPtrOp $1 $8 + 2
  System::Call 'advapi32::RegCreateKeyExW(p ${HKEY_CURRENT_USER}, w "Environment", i 0, p 0, i 0, \
    i ${KEY_QUERY_AND_SET_VALUE}, p 0, *p 0 r9, p 0)'
  System::Call 'advapi32::RegQueryValueExW(p r9, w "Path", p 0, *i 0 r7, p r1, *i ${PATH_BYTES}) i .r5'
  ${If} $5 = ${ERROR_FILE_NOT_FOUND}
    StrCpy $5 0
    StrCpy $7 ${TYPE_EXPAND_SZ}
  ${EndIf}
  System::Call 'kernel32::lstrcatW(p r8, w ";")'
  StrCpy $4 ";${FOLDER};"
  System::Call 'shlwapi::StrStrIW(p r8, w r4) p .r6'
!macroend

; Stores the buffer without its outer semicolons.
!macro WriteUserPath
  System::Call 'kernel32::lstrlenW(p r8) i .r2'
  ${If} $2 <= 2
    DeleteRegValue HKCU Environment Path
  ${Else}
    IntOp $2 $2 - 1
    IntOp $2 $2 * 2
    IntPtrOp $1 $8 + $2
    System::Call '*$1(&i2 0)'
    IntPtrOp $1 $8 + 2
    System::Call 'advapi32::RegSetValueExW(p r9, w "Path", i 0, i r7, p r1, i r2)'
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro CloseUserPath
  System::Call 'advapi32::RegCloseKey(p r9)'
  System::Free $8
!macroend

; Appends FOLDER, and sets $0 to 1 if that changed the PATH.
!macro AddToUserPath FOLDER
  !insertmacro OpenUserPath "${FOLDER}"
  StrCpy $0 0
  ${If} $5 <> 0
    DetailPrint "The PATH could not be read (error $5), so it was left as it is."
  ${ElseIf} $6 P= 0
    ; The entry goes before the semicolon that ends a PATH, if one does, so that no empty entry arises.
    System::Call 'kernel32::lstrlenW(p r8) i .r2'
    IntOp $3 $2 - 2
    IntOp $3 $3 * 2
    IntPtrOp $1 $8 + $3
    System::Call '*$1(&w2 .r3)'
    ${If} $3 != ";;"
      IntPtrOp $1 $1 + 2
    ${ElseIf} $2 > 2
      StrCpy $4 "$4;"
    ${EndIf}
    System::Call 'kernel32::lstrcpyW(p r1, w r4)'
    !insertmacro WriteUserPath
    StrCpy $0 1
  ${EndIf}
  !insertmacro CloseUserPath
!macroend

!macro RemoveFromUserPath FOLDER
  !insertmacro OpenUserPath "${FOLDER}"
  ${If} $5 = 0
  ${AndIf} $6 P<> 0
    StrLen $1 ";${FOLDER}"
    IntOp $1 $1 * 2
    IntPtrOp $1 $6 + $1
    System::Call 'kernel32::lstrlenW(p r1) i .r2'
    IntOp $2 $2 + 1
    IntOp $2 $2 * 2
    System::Call 'kernel32::RtlMoveMemory(p r6, p r1, p r2)'
    !insertmacro WriteUserPath
  ${EndIf}
  !insertmacro CloseUserPath
!macroend
