//! tree-sitter's part: the structure of an expression or a declarator.
//!
//! Such a *phrase* is spelled without its names, as in `0 .x ( 0 , 0 + 0 )`. That leaves the
//! grammar nothing to guess about what a name means, and makes most phrases repeat, so each is
//! parsed once on each thread.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tree_sitter::{ParseOptions, ParseState};

use super::code::Extent;
use super::limits::{Failure, MAX_PHRASE_LENGTH, Parsed};

/// How much text the remembered shapes of one thread may stand for.
const SHAPE_CACHE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Leaf,
    Parenthesized,
    Prefix,
    Binary,
    Assignment,
    Conditional,
    Call,
    Subscript,
    Field,
    Expansion,
    /// The bracket of a call or subscript.
    Arguments,
    PointerDeclarator,
    ArrayDeclarator,
    FunctionDeclarator,
    Other,
}

impl Kind {
    fn named(name: &str) -> Self {
        match name {
            "identifier" | "number_literal" => Self::Leaf,
            "parenthesized_declarator" => Self::Parenthesized,
            "pointer_expression" => Self::Prefix,
            "binary_expression" | "comma_expression" => Self::Binary,
            "assignment_expression" => Self::Assignment,
            "conditional_expression" => Self::Conditional,
            "call_expression" => Self::Call,
            "subscript_expression" => Self::Subscript,
            "field_expression" => Self::Field,
            "parameter_pack_expansion" => Self::Expansion,
            "argument_list" | "subscript_argument_list" => Self::Arguments,
            "pointer_declarator" => Self::PointerDeclarator,
            "array_declarator" => Self::ArrayDeclarator,
            "function_declarator" => Self::FunctionDeclarator,
            _ => Self::Other,
        }
    }
}

/// Text for tree-sitter, in pieces that each stand for some tokens.
pub struct Phrase {
    /// Each piece starts a line, so that a node's rows are its pieces.
    text: SmallVec<[u8; 128]>,
    pieces: SmallVec<[Extent; 24]>,
}

impl Phrase {
    pub fn expression() -> Self {
        Self::after("return")
    }

    pub fn declarator() -> Self {
        Self::after("extern int")
    }

    fn after(context: &str) -> Self {
        Self {
            text: SmallVec::from_slice(context.as_bytes()),
            pieces: SmallVec::new(),
        }
    }

    pub fn push(&mut self, spelling: &str, tokens: Extent) {
        self.text.push(b'\n');
        spelling.bytes().for_each(|byte| self.text.push(byte));
        self.pieces.push(tokens);
    }

    /// Makes the last operand an lvalue. Operands are spelled `0`, which can't be mistaken for a
    /// type, but can't be assigned to either.
    pub fn make_assignable(&mut self) {
        if let Some(last @ b'0') = self.text.last_mut() {
            *last = b'x';
        }
    }

    pub fn parse(mut self) -> Parsed<Tree> {
        if self.pieces.len() > MAX_PHRASE_LENGTH {
            return Err(Failure::PhraseLength);
        }
        self.text.push(b';');
        let shape = GRAMMAR.with_borrow_mut(|grammar| grammar.shape(&self.text));
        Ok(Tree {
            shape: shape.ok_or(Failure::Syntax)?,
            pieces: self.pieces,
        })
    }
}

/// A named node. A shape lists them in preorder.
#[derive(Clone, Copy)]
struct Branch {
    kind: Kind,
    first_piece: u32,
    last_piece: u32,
    /// The number of nodes, including descendants.
    size: u32,
}

type Shape = Rc<[Branch]>;

/// A phrase that parsed without an error.
pub struct Tree {
    shape: Shape,
    pieces: SmallVec<[Extent; 24]>,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            index: 0,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Node<'a> {
    fn branch(self) -> Branch {
        self.tree.shape[self.index]
    }

    fn piece(self, index: u32) -> Extent {
        let piece = self.tree.pieces.get(index as usize);
        piece.cloned().unwrap_or_default()
    }

    pub fn kind(self) -> Kind {
        self.branch().kind
    }

    pub fn first_piece(self) -> Extent {
        self.piece(self.branch().first_piece)
    }

    pub fn last_piece(self) -> Extent {
        self.piece(self.branch().last_piece)
    }

    pub fn extent(self) -> Extent {
        self.first_piece().start..self.last_piece().end
    }

    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let end = self.index + self.branch().size as usize;
        let mut index = self.index + 1;
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Node { index, ..self })?;
            index += child.branch().size as usize;
            Some(child)
        })
    }

    pub fn child(self, position: usize) -> Parsed<Node<'a>> {
        self.children().nth(position).ok_or(Failure::Syntax)
    }
}

thread_local! {
    static GRAMMAR: RefCell<Grammar> = RefCell::new(Grammar::new());
}

struct Grammar {
    parser: tree_sitter::Parser,
    /// Keyed by tree-sitter's numeric kind, and filled on demand.
    kinds: FxHashMap<u16, Kind>,
    shapes: FxHashMap<Box<[u8]>, Option<Shape>>,
    cached_bytes: usize,
}

impl Grammar {
    fn new() -> Self {
        let mut parser = tree_sitter::Parser::new();
        parser
            .set_language(&tree_sitter_cpp::LANGUAGE.into())
            .expect("the grammar is built for this tree-sitter");
        Self {
            parser,
            kinds: FxHashMap::default(),
            shapes: FxHashMap::default(),
            cached_bytes: 0,
        }
    }

    fn shape(&mut self, text: &[u8]) -> Option<Shape> {
        if let Some(known) = self.shapes.get(text) {
            return known.clone();
        }
        let shape = self.parse(text).and_then(|tree| self.flatten(&tree));
        self.cached_bytes += text.len();
        if self.cached_bytes > SHAPE_CACHE_BYTES {
            self.shapes.clear();
            self.cached_bytes = text.len();
        }
        self.shapes.insert(text.into(), shape.clone());
        shape
    }

    fn parse(&mut self, text: &[u8]) -> Option<tree_sitter::Tree> {
        // Progress is reported every 100 steps, and a valid phrase takes a few steps for each byte.
        let mut reports_left = 16 + text.len();
        let mut progress = |state: &ParseState| {
            reports_left = reports_left.saturating_sub(1);
            if reports_left == 0 || state.has_error() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let tree = self.parser.parse_with_options(
            &mut |offset, _| text.get(offset..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut progress)),
        );
        if tree.is_none() {
            self.parser.reset();
        }
        tree.filter(|tree| !tree.root_node().has_error())
    }

    /// The expression or declarator inside the context. Never empty.
    fn flatten(&mut self, tree: &tree_sitter::Tree) -> Option<Shape> {
        let statement = tree.root_node().child(0)?;
        let mut cursor = statement.named_children(&mut tree.walk()).last()?.walk();
        let mut shape = Vec::new();
        // For each node on the cursor's path, its index in the shape if it has one.
        let mut path = Vec::new();
        loop {
            let node = cursor.node();
            path.push(node.is_named().then_some(shape.len()));
            if node.is_named() {
                shape.push(self.branch(node)?);
            }
            if cursor.goto_first_child() {
                continue;
            }
            loop {
                if let Some(index) = path.pop()? {
                    shape[index].size = (shape.len() - index) as u32;
                }
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return Some(shape.into());
                }
            }
        }
    }

    fn branch(&mut self, node: tree_sitter::Node) -> Option<Branch> {
        let kind = self.kinds.entry(node.kind_id());
        Some(Branch {
            kind: *kind.or_insert_with(|| Kind::named(node.kind())),
            first_piece: node.start_position().row.checked_sub(1)? as u32,
            last_piece: node.end_position().row.checked_sub(1)? as u32,
            size: 1,
        })
    }
}
