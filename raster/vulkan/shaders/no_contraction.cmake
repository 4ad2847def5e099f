# Does for the SPIR-V in the file ASSEMBLY what -ffp-contract=off does for C, which glslc has no
# option for. A driver could otherwise fuse differently in the kernel's two variants, and a pixel
# would depend on the other tiles of its batch.
file(READ ${ASSEMBLY} text)
string(REGEX REPLACE " *OpDecorate %[^ ]+ NoContraction\n" "" text "${text}")
string(REGEX MATCHALL "%[^ ]+ = OpF(Add|Sub|Mul|Div) " results "${text}")
list(TRANSFORM results REPLACE "^([^ ]+) .*" "OpDecorate \\1 NoContraction\n")
list(JOIN results "" decorations)

string(FIND "${text}" "OpDecorate" annotations)
string(SUBSTRING "${text}" 0 ${annotations} head)
string(SUBSTRING "${text}" ${annotations} -1 tail)
file(WRITE ${ASSEMBLY} "${head}${decorations}${tail}")
