/* Arithmetic on each element, products and equality. Include <tensorops.h>, not this file. */

typedef enum {
    /* One operand. */
    TOPS_NEGATE,
    TOPS_ABS,
    TOPS_FLOOR,
    TOPS_ROUND, /* a tie goes to the even number */
    TOPS_REAL,
    TOPS_IMAG,
    TOPS_CONJ,
    TOPS_RELU,
    TOPS_SQRT,
    TOPS_EXP,
    TOPS_LOG,
    TOPS_LOG1P,
    TOPS_TANH,
    TOPS_SIGMOID,
    TOPS_ISNAN,
    TOPS_LOGICAL_NOT,
    /* Two. */
    TOPS_ADD,
    TOPS_SUBTRACT,
    TOPS_MULTIPLY,
    TOPS_DIVIDE, /* of integers, in float64 */
    TOPS_FLOORDIV,
    TOPS_REMAINDER, /* has the sign of the divisor */
    TOPS_POWER,
    TOPS_MINIMUM,
    TOPS_MAXIMUM,
    TOPS_EQ,
    TOPS_NE,
    TOPS_LT,
    TOPS_LE,
    TOPS_GT,
    TOPS_GE,
    TOPS_LOGICAL_AND,
    TOPS_LOGICAL_OR,
    /* Three. */
    TOPS_CLIP,  /* x, low, high */
    TOPS_WHERE, /* condition, a, b */
} tops_op;

/* The tensor, or else the ragged, or else the number. The dtypes of tensors promote as in PyTorch.
 * A number adopts that dtype, but a fraction makes an integer one float64, and a complex number
 * makes any complex. */
typedef struct {
    const tops_tensor *tensor;
    const tops_ragged *ragged;
    tops_scalar number;
    bool is_boolean; /* the number is false or true, and so leaves bool as it is */
    bool adopts;     /* the tensor's elements count as numbers do */
} tops_operand;

/* Applies the op to as many operands as it takes: tensors, which broadcast, and numbers. Integers
 * wrap; dividing them by zero or raising them to a negative power is an error. */
tops_status tops_tensor_map(tops_op op, const tops_operand *operands, tops_tensor **out,
                            tops_error *err);

/* The same where at least one operand is a ragged. Raggeds must have the same lengths in the levels
 * that they share. A tensor has a row for each outermost sequence, or one for all. */
tops_status tops_ragged_map(tops_op op, const tops_operand *operands, tops_ragged **out,
                            tops_error *err);

/* The matrix product over the last two axes; any others broadcast. A vector stands for one row of
 * `a` or one column of `b`, and its axis is left out of the result. */
tops_status tops_tensor_matmul(const tops_tensor *a, const tops_tensor *b, tops_tensor **out,
                               tops_error *err);

/* Whether the shapes and the numbers are the same, whatever the dtypes. */
tops_status tops_tensor_equal(const tops_tensor *a, const tops_tensor *b, bool equal_nan,
                              bool *equal, tops_error *err);

typedef struct {
    double relative, absolute;
    bool equal_nan;
} tops_tolerance;

/* Whether a = b or |a - b| <= absolute + relative * |b| everywhere, with broadcasting. */
tops_status tops_tensor_allclose(const tops_tensor *a, const tops_tensor *b,
                                 const tops_tolerance *tolerance, bool *close, tops_error *err);
