# Writes to OUTPUT the definitions of kernelc::release(), which is RELEASE, and of kernelc::build_id(): a hash
# of BUILD and of the contents of SOURCES.
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} hash)
  string(APPEND BUILD ${hash})
endforeach()
string(SHA256 id "${BUILD}")
string(SUBSTRING ${id} 0 16 id)
file(WRITE ${OUTPUT} "#include <string_view>\nnamespace kernelc {\n"
  "std::string_view release() { return \"${RELEASE}\"; }\n"
  "std::string_view build_id() { return \"${id}\"; }\n}\n")
