#pragma once

#include "core/frontend/worker/ptx/machine.h"
#include "core/frontend/worker/ssa/address.h"
#include "core/frontend/worker/ssa/memory.h"
#include "core/frontend/worker/translate/translate.h"
#include "core/frontend/worker/translate/types.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <deque>
#include <set>

namespace tilescope::frontend {

/// The declaration or expression that creates an object.
using Site = const void*;

/// What earlier attempts at a kernel have learnt of its objects.
struct SiteNeeds {
  std::set<Site> memory;  ///< Their objects are local buffers.
  std::set<Site> choice;  ///< Their pointers may change their buffer.
  std::set<Site> skipped; ///< Statements that were refused, and are left out of the kernel's outline.
  std::set<Site> tables;  ///< Struct parameters whose arrays of pointers are passed as tables.
  std::set<Site> unsplit; ///< Their objects are local buffers, pointers and all.
  std::set<Site> callees; ///< Functions that a call through a pointer may lead to.
};

/// What the translation of a kernel shares with that of the prelude functions it calls.
struct KernelContext {
  const clang::ASTContext& ast;
  SourceMap& sources;
  const Inspector& inspect;
  const SiteNeeds& needs;
  simt::Kernel kernel;
  std::vector<std::vector<int64_t>> sharedShapes;
  std::map<std::string, std::vector<bool>> padding; ///< As in SourceKernel.
  std::map<const clang::FunctionDecl*, int> functions;
  std::map<const clang::VarDecl*, int> staticBuffers;
  std::set<int> texts; ///< The buffers of string literals.
  /// The first construct that cannot be converted. The rest is still translated, for analysis.
  std::optional<Diagnostic> refusal;
  bool keepsMarks = false;
  bool hasMarks = false;
  SourceNotes notes;
};

/// Asks for another attempt, with the site in one more set of needs.
struct Retry {
  std::set<Site> SiteNeeds::* need;
  Site site;
};

/// Walks one body, inlining its calls. The parts are in the files named below.
class Translator {
public:
  Translator(KernelContext& context, simt::Body& body);

  void translateKernel(const clang::FunctionDecl& function);

private:
  using Flatten = Variables::Flatten;
  using Statements = llvm::ArrayRef<const clang::Stmt*>;

  /// Something that a jump leaves. Its flag holds until a jump leaves it, or a scope around it.
  struct Scope {
    enum class Kind { Return, Break, Continue, Goto };
    Kind kind;
    int flag;
    const clang::LabelDecl* label = nullptr;
  };

  /// One call that is being inlined.
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    bool namesValues = true;
    std::vector<SourceRange> inlinedAt;
    std::map<const clang::ValueDecl*, Pointer> places;
    std::map<const clang::OpaqueValueExpr*, Pointer> opaquePlaces;
    Pointer self;
    Pointer result;
    clang::QualType resultType;
    std::vector<Scope> scopes;
    int64_t arrayInitIndex = 0;
    std::set<const clang::VarDecl*> declaredAhead;
    int firstObject = 0; ///< The objects and the buffers from these on were made for this call.
    int firstBuffer = 0;
    std::set<const clang::CallExpr*> tailCalls;
    int callsItself = -1; ///< The cell that a tail call sets.
  };

  /// While it lives, new ops come from this range, unless it is in the prelude.
  class At {
  public:
    At(Translator& translator, clang::SourceRange range);
    ~At() { writer_.origin = std::move(outer_); }
    At(const At&) = delete;
    At& operator=(const At&) = delete;

  private:
    Writer& writer_;
    Origin outer_;
  };

  Frame& frame() { return frames_.back(); }
  Flatten flattenExpressions() const { return isPureFunction_ ? Flatten::Always : Flatten::IfCheap; }
  Flatten flattenStatements() const { return isPureFunction_ ? Flatten::Always : Flatten::Never; }

  // translator.cpp
  void translateFunction(const clang::FunctionDecl& function);
  int pureFunction(const clang::FunctionDecl& function);
  [[noreturn]] void refuseConstruct(const clang::Stmt& construct) const;
  /// Refuses the kernel but goes on, with a value of the type that depends on the arguments in an unknown way.
  Data refuseAndGoOn(std::string message, std::string workaround, clang::QualType type,
                     llvm::ArrayRef<const clang::Expr*> arguments = {});

  // parameters.cpp
  void addParameter(const clang::ParmVarDecl& parameter);
  void addStructParameter(const clang::ParmVarDecl& parameter, const std::string& name);
  Datum addArgument(const clang::ParmVarDecl& parameter, clang::QualType type, const std::string& name);

  // texture_fetches.cpp
  Pointer textureReference(const clang::VarDecl& variable);
  /// The intrinsics whose names start with "texture_".
  Datum describeTexture(std::string_view what, const Data& operands);

  // storage.cpp
  Pointer allocate(clang::QualType type, Site site, llvm::StringRef name = {});
  std::optional<Pointer> allocateSplit(clang::QualType type, Site site, const std::string& name);
  Pointer addBuffer(const clang::VarDecl* variable, clang::QualType type, simt::Buffer buffer);
  void declare(const clang::VarDecl& variable);
  /// Makes the object now, and leaves its initialiser to `declare`.
  void declareAhead(const clang::VarDecl& variable);
  Pointer bind(const clang::VarDecl& variable, const clang::Expr* initialiser, llvm::StringRef name);
  Pointer placeOf(const clang::ValueDecl& declaration);
  std::optional<Pointer> capturedPlace(const clang::ValueDecl* variable);
  Pointer builtinVariable(const clang::VarDecl& variable, std::string_view kind);
  Pointer sharedVariable(const clang::VarDecl& variable);
  std::optional<Pointer> constantWithPointers(const clang::VarDecl& variable);
  Pointer symbol(const clang::VarDecl& variable);
  Pointer addSymbol(const clang::VarDecl* variable, clang::QualType type, Parameter parameter, bool isConstant);
  Pointer stringConstant(const clang::StringLiteral& text);

  // initialisers.cpp
  void initialise(const Pointer& target, clang::QualType type, const clang::Expr* initialiser);
  void initialiseRecord(const Pointer& target, const clang::CXXRecordDecl& record, const clang::FieldDecl* unionField,
                        llvm::ArrayRef<clang::Expr*> parts);
  void initialiseArray(const Pointer& target, clang::QualType type, llvm::ArrayRef<clang::Expr*> parts,
                       const clang::Expr* filler);
  void forEachElement(const Pointer& array, clang::QualType type, int64_t first,
                      const std::function<void(const Pointer&)>& visit);
  void zero(const Pointer& target, clang::QualType type);
  void construct(const Pointer& target, clang::QualType type, const clang::CXXConstructExpr& call);
  void forwardToBase(const Pointer& target, const clang::CXXConstructorDecl& constructor);
  void initialiseMembers(const clang::CXXConstructorDecl& constructor);

  // statements.cpp
  /// A statement without control flow or declarations, which an outline can do without.
  void plainStatement(const clang::Stmt& statement, const Variables::Code& code);
  void statement(const clang::Stmt* statement);
  void sequence(Statements statements);
  void ifStatement(const clang::IfStmt& branch, Statements rest);
  void loop(const clang::Stmt& whole, const std::function<ValueId()>& test, Statements body, const clang::Expr* step);
  void doLoop(const clang::DoStmt& loop);
  void switchStatement(const clang::SwitchStmt& choice);
  void returnStatement(const clang::ReturnStmt& exit);
  ValueId condition(const clang::Stmt* declaration, const clang::Expr* test);
  /// If the first statement jumps to a label among the others, runs those up to the label, and gives their number.
  size_t runUpToLabel(Statements statements);
  /// If later statements jump back to the first, runs those up to the last such as a loop, and gives their number.
  size_t loopFromLabel(Statements statements);
  void inScope(Scope::Kind kind, const Variables::Code& code, const clang::LabelDecl* label = nullptr);
  void jump(Scope::Kind kind, const clang::LabelDecl* label = nullptr);
  void ifRunning(const Variables::Code& code);
  void assumeRunning();

  // expressions.cpp
  Data value(const clang::Expr* expression);
  Data compute(const clang::Expr* expression);
  ValueId number(const clang::Expr* expression) { return std::get<ValueId>(value(expression).at(0)); }
  Pointer pointer(const clang::Expr* expression) { return std::get<Pointer>(value(expression).at(0)); }
  Pointer place(const clang::Expr* expression);
  Data read(const clang::Expr* expression);
  void discard(const clang::Expr* expression);
  std::optional<ValueId> constant(const clang::Expr* expression);
  Data cast(const clang::CastExpr& cast);
  Pointer toBase(Pointer object, const clang::CastExpr& cast);
  Pointer member(const clang::MemberExpr& member);
  Data choose(const clang::ConditionalOperator& choice, clang::QualType type,
              const std::function<Data(const clang::Expr*)>& evaluate);
  Data load(const Pointer& source, clang::QualType type);
  void store(const Pointer& target, clang::QualType type, const Data& data);
  Pointer temporary(clang::QualType type, Site site, const Data& data);

  // bit_fields.cpp
  Pointer fieldOf(const Pointer& object, const clang::FieldDecl& field);
  ValueId loadBits(const Pointer& field, clang::QualType type);
  void storeBits(const Pointer& field, clang::QualType type, ValueId value);

  // operators.cpp
  Datum unary(const clang::UnaryOperator& operation);
  Datum binary(const clang::BinaryOperator& operation);
  ValueId logical(const clang::BinaryOperator& operation);
  ValueId arithmetic(clang::BinaryOperatorKind kind, const Leaf& type, ValueId left, ValueId right);
  /// Under `#pragma OPENCL FP_CONTRACT OFF` and its kin, keeps the ops from `first` on out of fused multiply-adds.
  void obeyContraction(const clang::BinaryOperator& operation, size_t first);
  /// Under `--use_fast_math`, which each_file.h turns into a pragma, approximates the op that has just given `result`.
  void obeyFastMaths(clang::FPOptionsOverride pragmas, ValueId result);
  ValueId relatePointers(const clang::BinaryOperator& operation, const Pointer& left, const Pointer& right);
  ValueId offset(const clang::Expr* count);
  Pointer advance(const Pointer& base, clang::QualType pointerType, ValueId count, bool backwards = false);
  /// An assignment, increment or decrement: where it wrote, and the value of the expression.
  std::pair<Pointer, Data> assign(const clang::BinaryOperator& operation);
  std::pair<Pointer, Data> increment(const clang::UnaryOperator& operation);

  // calls.cpp
  /// Leaves the result in `target`, as a `type`. A returned reference can be asked for as such, or as its value.
  void call(const Pointer& target, clang::QualType type, const clang::CallExpr& call);
  Data callResult(clang::QualType type, const clang::CallExpr& call);
  void callThroughPointer(const Pointer& target, clang::QualType type, const clang::CallExpr& call);
  void callFunction(const Pointer& target, clang::QualType type, const clang::CallExpr& call,
                    const clang::FunctionDecl& callee, bool isDiscarded);
  Pointer pointerTo(const clang::FunctionDecl& function);
  /// Asks for another attempt if a function's address was first taken after a call that might lead to it.
  void requireKnownCallees();
  /// What a function is called with.
  struct Operands {
    std::function<Pointer()> self = [] { return Pointer{}; };
    llvm::ArrayRef<const clang::Expr*> arguments;
    bool isAssignment = false; ///< C++ evaluates its right side first.
  };
  void invoke(const clang::FunctionDecl& callee, const Operands& operands, const Pointer& result, clang::QualType type);
  void runBody(Frame callee);

  // notes.cpp
  void noteSpelling(const clang::Expr* expression, ValueId value);
  /// What a variable holds, if it is one number that takes no load.
  std::optional<ValueId> numberIn(const Pointer& place, clang::QualType type);
  std::optional<NoteTaker::Call> callToNote(const Frame& callee);
  void runAndNote(Frame callee);

  // tail_calls.cpp
  void loopOverTailCalls(const Variables::Code& body);
  void makeTailCall(const clang::CallExpr& call);

  // intrinsics.cpp
  Data intrinsic(const clang::FunctionDecl& callee, std::string_view name, const Pointer& self,
                 llvm::ArrayRef<const clang::Expr*> arguments);
  Data applyToLeaves(simt::Op op, const std::vector<Data>& operands, const Layout& result);
  std::optional<Data> builtin(const clang::CallExpr& call, const clang::FunctionDecl& callee);

  // assembly.cpp
  void assembly(const clang::GCCAsmStmt& statement);
  std::vector<ptx::Meaning> meaningsOf(const std::string& name);

  // c_library.cpp
  /// The functions that the prelude marks "c:NAME".
  Data libraryCall(std::string_view name, llvm::ArrayRef<const clang::Expr*> arguments);
  /// memcpy, or memset if the second argument is a number.
  Data copyBytes(llvm::ArrayRef<const clang::Expr*> arguments);

  // printing.cpp
  void print(llvm::ArrayRef<const clang::Expr*> arguments);
  /// The string literal that a pointer leads to, even through variables and calls.
  std::optional<std::string> knownText(const clang::Expr* expression);
  std::optional<std::string> knownCharacter(const clang::Expr* expression);
  /// Whether a loop moves a pointer is known only afterwards, so `knownText` assumes that it does not.
  void requireUnmovedTexts();

  // vectors.cpp; those that give an optional give nothing for other expressions
  std::optional<Data> vectorValue(const clang::Expr* expression);
  std::optional<Pointer> vectorPlace(const clang::Expr* expression);
  std::vector<Pointer> componentPlaces(const clang::Expr* vector);
  Data loadComponents(const std::vector<Pointer>& places, clang::QualType type);
  Data combineVectors(clang::BinaryOperatorKind kind, const Data& left, clang::QualType leftType, const Data& right,
                      clang::QualType type);
  Data vectorUnary(const clang::UnaryOperator& operation);
  std::pair<Pointer, Data> updateVector(const clang::Expr* target, clang::BinaryOperatorKind kind,
                                        const clang::Expr* operand, bool givesOld = false);

  // address_spaces.cpp; the first three give false or nothing for what is as in CUDA
  bool addPlatformParameter(const clang::ParmVarDecl& parameter, const std::string& name);
  std::optional<Pointer> platformVariable(const clang::VarDecl& variable);
  std::optional<Pointer> swizzledMember(const clang::MemberExpr& member);
  Data attributeValue(std::string_view function, clang::QualType type);
  ValueId functionConstant(const clang::VarDecl& variable);
  ValueId pointsInto(simt::MemorySpace space, const clang::Expr* address);

  KernelContext& context_;
  const clang::ASTContext& ast_;
  Writer writer_;
  Variables variables_;
  Memory memory_;
  Types types_;
  ptx::SharedWindow sharedWindow_{writer_, memory_.choices()};
  Pointer carry_; ///< The flag that PTX passes from one `asm` to the next.
  std::deque<Frame> frames_;
  std::vector<Site> objectSites_;
  std::deque<Layout> partialLayouts_; ///< Of structs without their tables.
  std::set<Site> splitSites_;
  std::vector<const clang::FunctionDecl*> pointedFunctions_;
  std::optional<size_t>
      calleesAtFirstChoice_; ///< How many of those there were at the first call that chose among them.
  std::set<const clang::VarDecl*> constantsInProgress_;
  std::vector<std::pair<ValueId, Origin>> textOffsets_;
  const clang::Expr* discarded_ = nullptr; ///< The last expression that was begun only for its effects.
  bool isPureFunction_ = false;
};

/// Looks through the nodes that only wrap another expression.
const clang::Expr* unwrap(const clang::Expr* expression);

} // namespace tilescope::frontend
