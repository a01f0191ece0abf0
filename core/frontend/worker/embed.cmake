# Writes {"name", R"(text)"}, for each file below FOLDER into OUTPUT.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.h)
file(WRITE ${OUTPUT} "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  file(APPEND ${OUTPUT} "{\"${name}\", R\"prelude(${text})prelude\"},\n")
endforeach()

# Each alias is a header that includes one of those files.
file(STRINGS ${FOLDER}/aliases.txt lines REGEX "^[^#]")
foreach(line IN LISTS lines)
  string(REPLACE " " ";" aliases ${line})
  list(POP_FRONT aliases name)
  foreach(alias IN LISTS aliases)
    file(APPEND ${OUTPUT} "{\"${alias}\", \"#include <${name}>\\n\"},\n")
  endforeach()
endforeach()
