# Writes OUTPUT, a C file with the text of each of FILES (relative to ROOT): see src/device/gpu/source.h.
set(names "")
set(texts "")
set(arrays "")
set(count 0)
foreach(name ${FILES})
  file(READ ${ROOT}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char text${count}[] = {${bytes}0};\n")
  string(APPEND names "\"${name}\", ")
  string(APPEND texts "(const char *)text${count}, ")
  math(EXPR count "${count} + 1")
endforeach()
string(SHA256 digest "${names}${arrays}")
file(WRITE ${OUTPUT} "#include \"device/gpu/source.h\"
${arrays}
const int sf_device_file_count = ${count};
const char *const sf_device_file_names[] = {${names}};
const char *const sf_device_file_texts[] = {${texts}};
const char sf_device_files_digest[] = \"${digest}\";
")
