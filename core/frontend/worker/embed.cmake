# Writes {"name", R"(text)"}, for each file below FOLDER into OUTPUT.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.h)
file(WRITE ${OUTPUT} "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} text)
  file(APPEND ${OUTPUT} "{\"${name}\", R\"prelude(${text})prelude\"},\n")
endforeach()
