"""Reads the kernels' parameter types from the text that `llvm-spirv -to-text` prints, and spells them as LLVM does."""

from collections import defaultdict

ATTRIBUTES = {"0": " zeroext", "1": " signext", "4": " noalias", "6": " readonly"}
BY_VALUE = "2"
ADDRESS_SPACES = {"5": 1, "0": 2, "4": 3, "8": 4, "5936": 5, "5937": 6}
FLOATS = {"16": "half", "32": "float", "64": "double"}


class Module:
    def __init__(self, text: str) -> None:
        self.entries: dict[str, str] = {}
        self.definitions: dict[str, list[str]] = {}
        self.decorations: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.parameters: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.names: dict[str, str] = {}
        function = ""
        for line in text.splitlines():
            match line.split()[1:]:
                case ["EntryPoint", _, result, symbol, *_]:
                    self.entries[symbol.strip('"')] = result
                case ["Name", result, name]:
                    self.names[result] = name.strip('"')
                case ["Function", _, result, *_]:
                    function = result
                case ["FunctionParameter", of_type, result]:
                    self.parameters[function].append((of_type, result))
                case ["Decorate", result, decoration, *operands]:
                    self.decorations[result, decoration] += operands or [""]
                case ["Constant", _, result, value, *_]:
                    self.definitions[result] = [value]
                case [name, result, *operands] if name.startswith("Type"):
                    self.definitions[result] = [name, *operands]

    def kernels(self) -> dict[str, list[tuple[str, str]]]:
        """The name and the type of each parameter, by the kernel's symbol."""
        return {symbol: [(self.names[result], self.parameter(of_type, result)) for of_type, result in self.parameters[function]]
                for symbol, function in self.entries.items()}

    def parameter(self, of_type: str, result: str) -> str:
        """The type and its attributes, with an aggregate as an array of bytes."""
        attributes = self.decorations[result, "FuncParamAttr"]
        match self.definitions[of_type]:
            case ["TypeInt", bits, _]:
                spelled = f"i{bits}"
            case ["TypeBool"]:
                spelled = "i1"
            case ["TypeFloat", bits]:
                spelled = FLOATS[bits]
            case ["TypePointer", _, pointee] if BY_VALUE in attributes:
                spelled = f"ptr byval([{self.layout(pointee)[0]} x i8]) align {self.decorations[result, 'Alignment'][0]}"
            case ["TypePointer", storage, _]:
                spelled = f"ptr addrspace({ADDRESS_SPACES[storage]})"
            case ["TypeImage", _, *operands]:
                spelled = f'target("spirv.Image", void, {", ".join(operands)})'
            case ["TypeSampler"]:
                spelled = 'target("spirv.Sampler")'
            case other:
                raise ValueError(f"unexpected parameter type {other}")
        return spelled + "".join(word for number, word in ATTRIBUTES.items() if number in attributes)

    def layout(self, of_type: str) -> tuple[int, int]:
        """Size and alignment in bytes."""
        match self.definitions[of_type]:
            case ["TypeInt" | "TypeFloat", bits, *_]:
                return int(bits) // 8, int(bits) // 8
            case ["TypePointer" | "TypeForwardPointer", *_]:
                return 8, 8
            case ["TypeVector", element, count]:
                size = self.layout(element)[0] * (4 if count == "3" else int(count))
                return size, size
            case ["TypeArray", element, length]:
                size, alignment = self.layout(element)
                return size * int(self.definitions[length][0]), alignment
            case ["TypeStruct", *members]:
                end, widest = 0, 1
                for size, natural in map(self.layout, members):
                    alignment = 1 if self.decorations[of_type, "CPacked"] else natural
                    end, widest = end + -end % alignment + size, max(widest, alignment)
                return end + -end % widest, widest
            case other:
                raise ValueError(f"unexpected member type {other}")
